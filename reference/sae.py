"""Writes test/fixtures/sae/adam.json: a BatchTopK autoencoder's gradients and ten Adam steps, by autograd."""

import json
from pathlib import Path

import torch

# No size is a multiple of a tile or a mask word, so that every kernel meets its edges.
ROWS, WIDTH, FEATURES, BATCH, K, STEPS, RATE = 90, 24, 70, 37, 3, 10, 0.01

torch.manual_seed(0)
data = torch.randn(ROWS, WIDTH)
weights = {
    "encoder": 0.3 * torch.randn(FEATURES, WIDTH),
    "encoderBias": 0.2 * torch.randn(FEATURES),
    "decoder": torch.nn.functional.normalize(torch.randn(FEATURES, WIDTH), dim=1),
    "decoderBias": 0.2 * torch.randn(WIDTH),
}
batches = [torch.randperm(ROWS)[:BATCH] for _ in range(STEPS)]


def flat(tensor):
    return [float(f"{value:.9g}") for value in tensor.detach().flatten().tolist()]


def each(pick):
    return {name: flat(pick(tensor)) for name, tensor in weights.items()}


fixture = {
    "shape": {"width": WIDTH, "features": FEATURES, "k": K, "batch": BATCH, "learningRate": RATE},
    "data": flat(data),
    "batches": [batch.tolist() for batch in batches],
    "start": each(lambda tensor: tensor),
    "losses": [],
    "cutoffs": [],
}
fired = torch.zeros(FEATURES, dtype=torch.long)
adam = torch.optim.Adam([tensor.requires_grad_() for tensor in weights.values()], lr=RATE)
decoder = weights["decoder"]

for step, batch in enumerate(batches):
    x = data[batch]
    scores = torch.relu((x - weights["decoderBias"]) @ weights["encoder"].T + weights["encoderBias"])
    kept = scores.flatten().topk(K * BATCH)
    codes = torch.zeros(BATCH * FEATURES).scatter(0, kept.indices, kept.values).view(BATCH, FEATURES)
    loss = torch.nn.functional.mse_loss(codes @ decoder + weights["decoderBias"], x)

    adam.zero_grad()
    loss.backward()
    with torch.no_grad():
        decoder.grad -= (decoder.grad * decoder).sum(1, keepdim=True) * decoder
        if step == 0:
            fixture["gradients"] = each(lambda tensor: tensor.grad)
        adam.step()
        decoder /= decoder.norm(dim=1, keepdim=True)

    fixture["losses"].append(loss.item())
    fixture["cutoffs"].append(kept.values.min().item())
    fired += (codes > 0).sum(0)

fixture["end"] = each(lambda tensor: tensor)
fixture["fired"] = fired.tolist()
path = Path(__file__).parent.parent / "test/fixtures/sae/adam.json"
path.parent.mkdir(parents=True, exist_ok=True)
path.write_text(json.dumps(fixture, separators=(",", ":")) + "\n")
