/**
 * Where a page's time goes, measured from outside it: the GPU by timestamps on the worker's passes, and each thread by sampling.
 * The functions below have their names only in a site built with `vite build --minify false`.
 */

/** A sample counts towards the innermost of these functions on its stack. */
const SHARES = {
  'reply cache': /^(keysOf|lookUp|addAndEvict|saveReplies|promisifyRequest)$/,
  hashing: /^(hashValue|hashBytes|hashFiles|hashFile|inputHashes)$/,
  'checking requests': /^(parseRequests|validate)$/,
  tokenising: /^(promptTokens|ModelTokenizer|decode)$/,
  scoring: /^(scoreReplies|score)$/,
  'fits and bootstraps': /^(fitDose|bootstrapDoseInTurns|bootstrap|pca)$/,
  scheduling: /^(compute|runInWaves|runWave|promptRow|takeReadings|accept)$/,
  'GPU commands': /^(prefill|forward|bind|submit|allocateTables|uploadMatrix)$/,
  messages: /^(postMessage|requestResponseMessage)$/,
  drawing: /^(performWorkOnRoot|flushPassiveEffects|plot)$/,
  'collecting garbage': /^\(garbage collector\)$/,
  browser: /^\(program\)$/,
  idle: /^\(idle\)$/,
};

/** Runs in the worker. Passes share one query set, which is read once at the end. */
function watchGpu() {
  const QUERIES = 4096;
  const sets = [];
  const wrap = (prototype, name, around) => {
    const original = prototype[name];
    prototype[name] = function (...given) {
      return around.call(this, original.bind(this), ...given);
    };
  };
  wrap(GPUDevice.prototype, 'createCommandEncoder', function (create) {
    return Object.assign(create(), { device: this });
  });
  wrap(GPUCommandEncoder.prototype, 'beginComputePass', function (begin) {
    const { device } = this;
    if (sets.at(-1)?.device !== device || sets.at(-1).used === QUERIES)
      sets.push({ device, querySet: device.createQuerySet({ type: 'timestamp', count: QUERIES }), used: 0 });
    const set = sets.at(-1);
    const [beginningOfPassWriteIndex, endOfPassWriteIndex] = [set.used++, set.used++];
    return begin({ timestampWrites: { querySet: set.querySet, beginningOfPassWriteIndex, endOfPassWriteIndex } });
  });
  const waits = Object.entries({
    compiling: [GPUDevice, 'createComputePipelineAsync'],
    allocating: [GPUQueue, 'onSubmittedWorkDone'],
    reading: [GPUBuffer, 'mapAsync'],
  }).map(([name, [{ prototype }, method]]) => {
    const spans = [];
    wrap(prototype, method, (call, ...given) => {
      const start = performance.now();
      return call(...given).finally(() => spans.push([start, performance.now()]));
    });
    return [name, spans];
  });

  function secondsCovered(spans) {
    let [covered, reached] = [0, 0];
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      covered += Math.max(0, end - Math.max(start, reached));
      reached = Math.max(reached, end);
    }
    return covered / 1000;
  }

  async function secondsIn({ device, querySet, used }) {
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const resolved = device.createBuffer({ size: 8 * used, usage: QUERY_RESOLVE | COPY_SRC });
    const readable = device.createBuffer({ size: 8 * used, usage: COPY_DST | MAP_READ });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, used, resolved, 0);
    encoder.copyBufferToBuffer(resolved, readable);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const times = new BigInt64Array(readable.getMappedRange());
    return Number(times.reduce((total, time, i) => total + (i % 2 ? time : -time), 0n)) / 1e9;
  }

  self.gpuReport = async () => {
    const waiting = Object.fromEntries(waits.map(([name, spans]) => [name, secondsCovered(spans.splice(0))]));
    const report = { busy: 0, passes: 0, waiting };
    // Devices that only probed the adapter are closed.
    for (const set of sets.splice(0)) {
      report.busy += await secondsIn(set).catch(() => 0);
      report.passes += set.used / 2;
    }
    return report;
  };
}

/** Seconds by share, for each thread that ran the page's scripts. */
function threadsOf({ traceEvents }) {
  const threads = new Map();
  for (const { name, pid, id, args } of traceEvents) {
    if (name !== 'ProfileChunk') continue;
    const thread = threads.get(`${pid} ${id}`) ?? { shares: new Map(), seconds: {} };
    threads.set(`${pid} ${id}`, thread);
    const { cpuProfile: { nodes = [], samples = [] } = {}, timeDeltas } = args.data;
    for (const { id, parent, callFrame } of nodes) {
      const own = Object.keys(SHARES).find((share) => SHARES[share].test(callFrame.functionName));
      thread.shares.set(id, own ?? thread.shares.get(parent) ?? 'other');
      if (callFrame.url?.includes('/assets/index-')) thread.name ??= 'page';
      if (callFrame.url?.includes('/assets/lab-')) thread.name = 'worker';
    }
    for (const [i, node] of samples.entries()) {
      const share = thread.shares.get(node);
      thread.seconds[share] = (thread.seconds[share] ?? 0) + timeDeltas[i] / 1e6;
    }
  }
  return Object.fromEntries([...threads.values()].flatMap(({ name, seconds }) => (name ? [[name, seconds]] : [])));
}

/** Call it before the page loads. It gives a function that profiles some work, prints the result and saves the trace. */
export function pageProfiler(browser, page) {
  const isLab = (worker) => worker.url().includes('/lab-');
  page.on('worker', (worker) => isLab(worker) && worker.evaluate(watchGpu));
  return async (path, work) => {
    await browser.startTracing(page, { path, categories: ['-*', 'disabled-by-default-v8.cpu_profiler'] });
    await work();
    const threads = threadsOf(JSON.parse(await browser.stopTracing()));
    const gpu = await page
      .workers()
      .find(isLab)
      .evaluate(() => self.gpuReport());
    console.log(JSON.stringify({ gpu, ...threads }, (_, value) => (value?.toFixed ? +value.toFixed(2) : value)));
  };
}
