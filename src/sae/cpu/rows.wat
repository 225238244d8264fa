;; Arithmetic on rows of f32, four values at a time: several times faster than the same loops in JavaScript.
;; A row is the byte address of its first value. $size is its length in bytes, a positive multiple of 16.
(module
  (import "host" "memory" (memory 1))

  ;; sum += factor * row
  (func (export "add") (param $sum i32) (param $row i32) (param $factor f32) (param $size i32)
    (local $end i32) (local $factors v128)
    (local.set $end (i32.add (local.get $sum) (local.get $size)))
    (local.set $factors (f32x4.splat (local.get $factor)))
    (loop $next
      (v128.store (local.get $sum)
        (f32x4.add (v128.load (local.get $sum)) (f32x4.mul (local.get $factors) (v128.load (local.get $row)))))
      (local.set $row (i32.add (local.get $row) (i32.const 16)))
      (local.set $sum (i32.add (local.get $sum) (i32.const 16)))
      (br_if $next (i32.lt_u (local.get $sum) (local.get $end)))))

  ;; a·b
  (func (export "dot") (param $a i32) (param $b i32) (param $size i32) (result f32)
    (local $end i32) (local $sums v128)
    (local.set $end (i32.add (local.get $a) (local.get $size)))
    (loop $next
      (local.set $sums (f32x4.add (local.get $sums) (f32x4.mul (v128.load (local.get $a)) (v128.load (local.get $b)))))
      (local.set $b (i32.add (local.get $b) (i32.const 16)))
      (local.set $a (i32.add (local.get $a) (i32.const 16)))
      (br_if $next (i32.lt_u (local.get $a) (local.get $end))))
    (f32.add
      (f32.add (f32x4.extract_lane 0 (local.get $sums)) (f32x4.extract_lane 1 (local.get $sums)))
      (f32.add (f32x4.extract_lane 2 (local.get $sums)) (f32x4.extract_lane 3 (local.get $sums)))))

  ;; m = 0.9 m + 0.1 g;  v = 0.999 v + 0.001 g²;  weights -= rate * m / (√v + epsilon);  g = 0
  (func (export "adam")
    (param $weights i32) (param $momentum i32) (param $variance i32) (param $gradient i32)
    (param $rate f32) (param $epsilon f32) (param $size i32)
    (local $at i32) (local $g v128) (local $m v128) (local $v v128)
    (loop $next
      (local.set $g (v128.load (i32.add (local.get $gradient) (local.get $at))))
      (local.set $m (v128.load (i32.add (local.get $momentum) (local.get $at))))
      (local.set $v (v128.load (i32.add (local.get $variance) (local.get $at))))

      (local.set $m (f32x4.add
        (f32x4.mul (f32x4.splat (f32.const 0.9)) (local.get $m))
        (f32x4.mul (f32x4.splat (f32.const 0.1)) (local.get $g))))
      ;; A silent feature's momentum would decay into denormal numbers, on which some processors crawl.
      (local.set $m (v128.and (local.get $m) (f32x4.gt (f32x4.abs (local.get $m)) (f32x4.splat (f32.const 1e-30)))))
      (local.set $v (f32x4.add
        (f32x4.mul (f32x4.splat (f32.const 0.999)) (local.get $v))
        (f32x4.mul (f32x4.splat (f32.const 0.001)) (f32x4.mul (local.get $g) (local.get $g)))))

      (v128.store (i32.add (local.get $weights) (local.get $at))
        (f32x4.sub
          (v128.load (i32.add (local.get $weights) (local.get $at)))
          (f32x4.div
            (f32x4.mul (f32x4.splat (local.get $rate)) (local.get $m))
            (f32x4.add (f32x4.sqrt (local.get $v)) (f32x4.splat (local.get $epsilon))))))
      (v128.store (i32.add (local.get $momentum) (local.get $at)) (local.get $m))
      (v128.store (i32.add (local.get $variance) (local.get $at)) (local.get $v))
      (v128.store (i32.add (local.get $gradient) (local.get $at)) (v128.const i64x2 0 0))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $size))))))
