"""PyTorch f32 on the CPU sweep, all rows in one batch. Importing torch and transformers is not timed.

python bench/cpu/baseline.py              times it
python bench/cpu/baseline.py --answers    also rewrites answers.json, which the cpu-sweep benchmark checks against
"""

import json
import sys
import time
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer, LlamaForCausalLM

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parent))
from baseline import generate, sweep_rows

torch.set_grad_enabled(False)
for name in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]:
    files = Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name)).parent

start = time.perf_counter()
AutoTokenizer.from_pretrained(files)
model = LlamaForCausalLM.from_pretrained(files, dtype=torch.float32).eval()
loaded = time.perf_counter()
generated, _ = generate(model, *sweep_rows(doses=3))
end = time.perf_counter()

times = {"seconds": end - loaded, "loadSeconds": loaded - start, "secondsWithLoading": end - start}
setup = {"benchmark": "pytorch cpu-sweep", "torch": torch.__version__, "threads": torch.get_num_threads()}
print(json.dumps({**setup, **{name: round(seconds, 1) for name, seconds in times.items()}}))
if sys.argv[1:] == ["--answers"]:
    answers = [{"row": row, "tokens": generated[row][:8]} for row in (0, 30, 71)]
    (FOLDER.parent.parent / "src/benchmarks/node/answers.json").write_text(json.dumps(answers) + "\n")
