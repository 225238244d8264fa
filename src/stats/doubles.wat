;; The inner loops of the probes, on doubles, two at a time: several times faster than in JavaScript, which checks each access.
;; An address counts bytes, and so does $size, the length of a row.
(module
  (import "host" "memory" (memory 1))

  ;; a·b
  (func $dot (export "dot") (param $a i32) (param $b i32) (param $size i32) (result f64)
    (local $end i32) (local $even v128) (local $odd v128) (local $sum f64)
    (local.set $end (i32.add (local.get $a) (local.get $size)))
    (loop $fours
      (if (i32.le_u (i32.add (local.get $a) (i32.const 32)) (local.get $end)) (then
        (local.set $even (f64x2.add (local.get $even) (f64x2.mul (v128.load (local.get $a)) (v128.load (local.get $b)))))
        (local.set $odd (f64x2.add (local.get $odd)
          (f64x2.mul (v128.load offset=16 (local.get $a)) (v128.load offset=16 (local.get $b)))))
        (local.set $a (i32.add (local.get $a) (i32.const 32)))
        (local.set $b (i32.add (local.get $b) (i32.const 32)))
        (br $fours))))
    (local.set $even (f64x2.add (local.get $even) (local.get $odd)))
    (local.set $sum (f64.add (f64x2.extract_lane 0 (local.get $even)) (f64x2.extract_lane 1 (local.get $even))))
    (loop $rest
      (if (i32.lt_u (local.get $a) (local.get $end)) (then
        (local.set $sum (f64.add (local.get $sum) (f64.mul (f64.load (local.get $a)) (f64.load (local.get $b)))))
        (local.set $a (i32.add (local.get $a) (i32.const 8)))
        (local.set $b (i32.add (local.get $b) (i32.const 8)))
        (br $rest))))
    (local.get $sum))

  ;; sum += factor * row
  (func (export "add") (param $sum i32) (param $row i32) (param $factor f64) (param $size i32)
    (local $end i32)
    (local.set $end (i32.add (local.get $sum) (local.get $size)))
    (loop $next
      (if (i32.lt_u (local.get $sum) (local.get $end)) (then
        (f64.store (local.get $sum) (f64.add (f64.load (local.get $sum)) (f64.mul (local.get $factor) (f64.load (local.get $row)))))
        (local.set $sum (i32.add (local.get $sum) (i32.const 8)))
        (local.set $row (i32.add (local.get $row) (i32.const 8)))
        (br $next)))))

  ;; One column of Cholesky's L, for the rows from $top up to $end; the top one holds the diagonal, $done bytes along.
  ;; For each: row[j] = (row[j] - row[..j]·top[..j]) / top[j], where top[j] is the square root of its own numerator.
  (func (export "column") (param $top i32) (param $end i32) (param $done i32) (param $size i32)
    (local $row i32) (local $at i32) (local $rest f64) (local $pivot f64)
    (local.set $row (local.get $top))
    (loop $next
      (local.set $at (i32.add (local.get $row) (local.get $done)))
      (local.set $rest (f64.sub (f64.load (local.get $at)) (call $dot (local.get $row) (local.get $top) (local.get $done))))
      (if (i32.eq (local.get $row) (local.get $top)) (then (local.set $pivot (f64.sqrt (local.get $rest)))))
      (f64.store (local.get $at) (f64.div (local.get $rest) (local.get $pivot)))
      (local.set $row (i32.add (local.get $row) (local.get $size)))
      (br_if $next (i32.lt_u (local.get $row) (local.get $end))))))
