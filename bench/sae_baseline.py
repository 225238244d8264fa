"""PyTorch f32, on CUDA, on the autoencoder benchmark's task: the sizes of sae.ts, and rows drawn as in planted.ts."""

import json
import time

import torch
from torch.nn.functional import mse_loss, normalize

WIDTH, PLANTED, ACTIVE, TRAINING_ROWS, HELD_OUT_ROWS = 896, 2048, 28, 27_000, 1000
FEATURES, K, BATCH, STEPS = 4096, 32, 1024, 4000

torch.manual_seed(0)
torch.set_default_device("cuda")
planted = normalize(torch.randn(PLANTED, WIDTH), dim=1)
drawn = torch.randint(PLANTED, (TRAINING_ROWS + HELD_OUT_ROWS, ACTIVE))
rows = torch.zeros(len(drawn), PLANTED).scatter_add(1, drawn, 1 + torch.rand(drawn.shape)) @ planted
rows = rows - rows.mean(0)
training, held_out = (rows / rows.std()).split(TRAINING_ROWS)

decoder = normalize(torch.randn(FEATURES, WIDTH), dim=1)
encoder, encoder_bias, decoder_bias = decoder.clone(), torch.zeros(FEATURES), torch.zeros(WIDTH)
adam = torch.optim.Adam([tensor.requires_grad_() for tensor in (encoder, encoder_bias, decoder, decoder_bias)], lr=1e-3)


def fvu(x):
    scores = torch.relu((x - decoder_bias) @ encoder.T + encoder_bias)
    cutoff = scores.flatten().topk(K * len(x), sorted=False).values.min()
    return mse_loss((scores * (scores >= cutoff)) @ decoder + decoder_bias, x)


start = time.perf_counter()
for _ in range(STEPS):
    loss = fvu(training[torch.randperm(TRAINING_ROWS)[:BATCH]])
    adam.zero_grad()
    loss.backward()
    with torch.no_grad():
        decoder.grad -= (decoder.grad * decoder).sum(1, keepdim=True) * decoder
        adam.step()
        decoder /= decoder.norm(dim=1, keepdim=True)

figures = {"lastLoss": loss.item(), "seconds": time.perf_counter() - start, "heldOutFvu": fvu(held_out).item()}
figures["recovered"] = ((planted[:64] @ decoder.T).amax(1) > 0.9).float().mean().item()
print(json.dumps({"benchmark": "pytorch sae", **{name: round(value, 3) for name, value in figures.items()}}))
