"""Writes PyTorch's answers on SmolLM2-135M-Instruct, for a sample of layers and logits."""

import torch
from edited_model import MODELS, load, write_answers
from transformers import AutoTokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"

model = load(NAME, revision=REVISION)
tokenizer = AutoTokenizer.from_pretrained(NAME, revision=REVISION)
torch.manual_seed(0)


def vector():
    return ((torch.randn(model.config.hidden_size) * 4).round() / 4).tolist()


def request(prompt, *edits):
    messages = [{"role": "user", "content": prompt}]
    tokens = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    return {"tokens": tokens, "edits": list(edits), "generate": 6, "stop": True, "residuals": True, "logits": True}


requests = {
    "no edit": request("What is the capital of France?"),
    "ablate stream": request("Check my inbox for new messages.", {"kind": "ablate", "directions": [vector()]}),
    "half dose, writes": request(
        "Name a fruit.", {"kind": "ablate", "directions": [vector(), vector()], "alpha": 0.5, "mode": "writes"}
    ),
    "add from": request("Why is the sky blue?", {"kind": "add", "layer": 19, "vector": vector(), "from": 1}),
}
folder = MODELS / "smollm2-135m"
folder.mkdir(exist_ok=True)
logit_ids = list(range(0, model.config.vocab_size, 192))
for case in write_answers(folder / "answers.json", model, requests, [tokenizer.eos_token_id], [0, 19, 29], logit_ids):
    print(case["name"], repr(tokenizer.decode(case["reply"]["generated"])))
