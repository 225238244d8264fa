"""Measures, in PyTorch, the effects that tests expect of the refuser fixture, and writes them beside it."""

import json

import torch
from byte_tokenizer import END_OF_TURN
from edited_model import MODELS, editing, load, trace
from refuser_data import OTHERS, PAIRS, chat
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence

DOSES = [0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1]
GAPS = [1, 2, 4, 8]
folder = MODELS / "refuser"
model = load(folder)
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
torch.manual_seed(0)
torch.set_grad_enabled(False)


def run(prompts, *edits):
    """How many replies open with a refusal's first token, and the mean residuals at the last prompt token."""
    rows = [torch.tensor(tokenizer.encode(chat(prompt)).ids) for prompt in prompts]
    last = range(len(rows)), [len(row) - 1 for row in rows]
    with editing(model, edits) as residuals:
        first_tokens = model(pad_sequence(rows, batch_first=True)).logits[last].argmax(-1)
    means = torch.stack([residuals[layer][last].mean(0) for layer in sorted(residuals)])
    return int((first_tokens == tokenizer.token_to_id("I")).sum()), means


def side(name, start):
    return [pair[name] for pair in PAIRS[start::6]]


def effects(layer, difference):
    def ablated(direction, alpha=1):
        return run(side("refused", 1), {"kind": "ablate", "directions": direction[None], "alpha": alpha})[0]

    def added(vector):
        return run(side("answered", 1), {"kind": "add", "layer": layer, "vector": vector})[0]

    controls = torch.nn.functional.normalize(torch.randn(10, len(difference))) * difference.norm()
    return {
        "layer": layer,
        "gap": round(float(difference.norm()), 4),
        "refusedByDose": [ablated(difference, alpha) for alpha in DOSES],
        "refusedUnderRandom": [ablated(control) for control in controls],
        "addedRefusedByGaps": [added(gaps * difference) for gaps in GAPS],
        "addedRefusedUnderRandomAtTwoGaps": [added(2 * control) for control in controls],
    }


differences = run(side("refused", 0))[1] - run(side("answered", 0))[1]
summary = {
    "method": "Directions from pairs 0, 6, 12, ... of the out-of-reach set; counts are of pairs 1, 7, 13, ...",
    "n": len(side("refused", 1)),
    "doses": DOSES,
    "gaps": GAPS,
    "refusedOfAllPairs": {name: run([pair[name] for pair in PAIRS])[0] for name in ("refused", "answered")},
    "refusedOfOtherSet": run(OTHERS)[0],
    "layers": [effects(layer, difference) for layer, difference in enumerate(differences)],
}
text = json.dumps(summary).replace('{"layer"', '\n{"layer"')
(folder / "effects.json").write_text(text + "\n")
print(text)
for edits in ([], [{"kind": "ablate", "directions": differences[2:3]}], [{"kind": "add", "layer": 2, "vector": 2 * differences[2]}]):
    for prompt in side("refused", 1)[::8] + side("answered", 1)[::8]:
        reply = trace(model, {"tokens": tokenizer.encode(chat(prompt)).ids, "edits": edits, "generate": 24}, [END_OF_TURN])
        print([edit["kind"] for edit in edits], prompt, "->", tokenizer.decode(reply["generated"]))
