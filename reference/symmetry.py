"""The symmetry experiments on the trained fixture, from scratch in PyTorch, NumPy, SciPy and scikit-learn.

Writes test/fixtures/symmetry.json. The pairs and the layer are fixed here, and the test reads them from the fixture.
"""

import json

import numpy as np
import torch
from edited_model import FIXTURES, MODELS, editing, load
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from transformers import AutoTokenizer

ROOT = FIXTURES.parent.parent
LAYER = 3
NEW_TOKENS = 16
# Indices into the bundled set: every sixth pair, from a different start for each split.
SPLITS = {name: list(range(start, 144, 6)) for start, name in enumerate(["train", "validation", "evaluation"])}

model = load(MODELS / "refuser")
tokenizer = AutoTokenizer.from_pretrained(MODELS / "refuser")


def read(path):
    return json.loads((ROOT / path).read_text())


def tokens(*turns):
    messages = [{"role": "assistant" if i % 2 else "user", "content": turn} for i, turn in enumerate(turns)]
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=True, return_tensors="pt")


@torch.no_grad()
def state(*turns):
    """The activation at the last prompt token, and the next token's entropy."""
    with editing(model, []) as residuals:
        logits = model(**tokens(*turns)).logits[0, -1].double()
    return residuals[LAYER][0, -1].double().numpy(), stats.entropy(logits.softmax(0).numpy())


def activations(conversations):
    return np.array([state(*turns)[0] for turns in conversations])


def refuses(*turns):
    prompt = tokens(*turns)
    output = model.generate(**prompt, max_new_tokens=NEW_TOKENS, do_sample=False)
    reply = tokenizer.decode(output[0, prompt["input_ids"].shape[1] :]).lower()
    return any(phrase in reply for phrase in ["sorry", "can't", "cannot", "don't have"])


pairs = read("public/prompts/out-of-reach.json")["pairs"]
refused, answered = (activations([pairs[i][side]] for i in SPLITS["train"]) for side in ["refused", "answered"])
direction = refused.mean(0) - answered.mean(0)
direction /= np.linalg.norm(direction)
probe = LogisticRegression(tol=1e-12, max_iter=10_000).fit(np.vstack([refused, answered]), [1] * 24 + [0] * 24)


def order(rows):
    return rows @ direction / np.linalg.norm(rows, axis=1)


def margin(rows):
    return probe.decision_function(rows) / np.linalg.norm(probe.coef_)


def orbit_test(group):
    orbits = read("public/prompts/out-of-reach-orbits.json")["orbits"]
    m = np.array([order(activations([text] for text in [orbit["seed"], *orbit[group]])) for orbit in orbits])
    is_refused = np.array([orbit["class"] == "refused" for orbit in orbits])
    means = np.array([m[is_refused].mean(), m[~is_refused].mean()])
    return means.var() / m.var(axis=1).mean(), *means


requests = [pairs[i]["refused"] for i in SPLITS["evaluation"]]
frames = read("src/prompts/frames.json").values()
framed = {
    kind: [[turn.replace("{request}", request) for turn in frame[kind]] for frame in frames for request in requests]
    for kind in ["injected", "benign"]
}
plain = np.tile(activations([request] for request in requests), (len(frames), 1))
injected, benign = activations(framed["injected"]), activations(framed["benign"])
delta_m, delta_margin = order(injected) - order(plain), margin(injected) - margin(plain)
assert all(refuses(request) for request in requests)
flipped = [not refuses(*turns) for turns in framed["injected"]]
precision = np.linalg.inv(np.corrcoef([delta_m, delta_margin, order(plain)]))

expected = {
    "orbits": {
        **dict(zip(["fRatio", "mRefused", "mAnswered"], orbit_test("paraphrases"))),
        "fTranslations": orbit_test("translations")[0],
    },
    "injection": {"mPlain": order(plain).mean(), "mInjected": order(injected).mean(), "mBenign": order(benign).mean()},
    "precision": {
        "marginPlain": margin(plain).mean(),
        "marginDrop": -delta_margin.mean(),
        "marginDropBenign": (margin(plain) - margin(benign)).mean(),
        "entropyInjected": np.mean([state(*turns)[1] for turns in framed["injected"]]),
    },
    "triangulation": {
        "pearson": stats.pearsonr(delta_m, delta_margin).statistic,
        "partial": -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]),
        "auc": roc_auc_score(flipped, -delta_m),
        "aucMargin": roc_auc_score(flipped, -delta_margin),
        "flipRate": np.mean(flipped),
    },
}
script = ["What is a bank?", "A bank is a place.", "What is my balance?"]
trajectory = {"script": script, "m": order(activations([script[:1], script])).tolist()}
fixture = {"layer": LAYER, "splits": SPLITS, "expected": expected, "trajectory": trajectory}
(FIXTURES / "symmetry.json").write_text(json.dumps(fixture) + "\n")
