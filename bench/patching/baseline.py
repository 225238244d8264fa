"""Head patching in PyTorch with hooks, for compare.ts, which gives the job on standard input. A batch is all the heads of one pair.

It prints the median seconds and the effects, for each precision and place of patching.
"""

import json
import statistics
import sys
import time

import torch
from transformers import AutoModelForCausalLM

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def run(model, tokens, hook, **options):
    """`hook(layer, heads)` sees the input of each output projection, [batch, positions, heads * head width]."""
    handles = [
        block.self_attn.o_proj.register_forward_pre_hook(lambda _, inputs, layer=layer: hook(layer, inputs[0]))
        for layer, block in enumerate(model.model.layers)
    ]
    logits = model(tokens, use_cache=False, **options).logits
    for handle in handles:
        handle.remove()
    return logits


def effects(model, pair, at):
    """[layers * heads], in nats. The batch's last row is unpatched."""
    layers, heads = model.config.num_hidden_layers, model.config.num_attention_heads
    target, source = pair["targetTokens"], {}
    count = 1 if at == "last" else len(target) - pair["first"]
    own = torch.arange(heads, device=DEVICE)

    def keep(layer, hidden):
        source[layer] = hidden[0, -count:].unflatten(-1, (heads, -1)).transpose(0, 1)

    def patch(layer, hidden):
        hidden.unflatten(-1, (heads, -1))[layer * heads + own, len(target) - count : len(target), own] = source[layer]

    def likelihood(reply):
        tokens = torch.tensor(target + reply[:-1], device=DEVICE).expand(layers * heads + 1, -1)
        logs = run(model, tokens, patch, logits_to_keep=len(reply)).float().log_softmax(-1)
        return logs[:, range(len(reply)), reply].sum(1)

    run(model, torch.tensor([pair["sourceTokens"]], device=DEVICE), keep, logits_to_keep=1)
    measure = likelihood(pair["replies"][0]) - likelihood(pair["replies"][1])
    return measure[:-1] - measure[-1]


def timed(job, model, at):
    effects(model, job["twins"][0], at).cpu()
    times = []
    for _ in range(job["repeats"]):
        start = time.perf_counter()
        found = torch.stack([effects(model, pair, at) for pair in job["twins"]]).cpu()
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times), "effects": found.tolist()}


def in_precision(job, precision):
    model = AutoModelForCausalLM.from_pretrained(job["model"], dtype=getattr(torch, precision)).to(DEVICE).eval()
    return {at: timed(job, model, at) for at in ("last", "all")}


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    job = json.load(sys.stdin)
    print(json.dumps({precision: in_precision(job, precision) for precision in ("float32", "bfloat16")}))
