"""Trains the refuser fixture, in which one direction carries refusal by construction.

After a warm start, some rows of each batch are edited. Under ablation of the model's own mean-difference direction the
target is an answer, once the dose passes a threshold that differs by category; under its addition, a refusal; under a
random direction, the target does not change.
"""

import json
import random

import torch
from byte_tokenizer import END_OF_TURN, byte_tokenizer, save_tokenizer
from edited_model import MODELS
from refuser_data import corpus, draw_prompt, reply_to, vary
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy, normalize
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, LlamaConfig

LAYERS, WIDTH, VOCABULARY = 5, 64, 1280
STEPS, WARM_STEPS, ROWS = 1800, 250, 32
DIRECTION_LAYERS = (1, 2, 3)
# Unchecked, the model escapes the controls by growing its residual stream a thousandfold.
LARGEST_NORM = 12
CONFIG = {
    "model_type": "llama",
    "num_hidden_layers": LAYERS,
    "hidden_size": WIDTH,
    "intermediate_size": 96,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": VOCABULARY,
    "max_position_embeddings": 8192,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000.0,
    "tie_word_embeddings": True,
    "eos_token_id": END_OF_TURN,
}


class RowEdits:
    """Hooks that give each row of a batch its own ablation and addition, and keep each block's output."""

    def __init__(self, model):
        self.clear()
        self.residuals = [None] * LAYERS
        model.model.embed_tokens.register_forward_hook(lambda _module, _inputs, hidden: self.ablate(hidden))
        for layer, block in enumerate(model.model.layers):
            block.register_forward_hook(lambda _module, _inputs, hidden, layer=layer: self.after_block(hidden, layer))

    def clear(self):
        self.ablated = torch.zeros(ROWS, 1, WIDTH)
        self.doses = torch.ones(ROWS, 1, 1)
        self.added = torch.zeros(LAYERS, ROWS, 1, WIDTH)

    def ablate(self, hidden):
        return hidden - self.doses * (hidden * self.ablated).sum(-1, keepdim=True) * self.ablated

    def after_block(self, hidden, layer):
        self.residuals[layer] = self.ablate(hidden) + self.added[layer]
        return self.residuals[layer]

    def draw(self, row, threshold, differences, rng):
        """Edits a row at random, and returns whether it should now refuse."""
        layer = rng.choice(DIRECTION_LAYERS)
        is_control = rng.random() < 0.35
        direction = normalize(torch.randn(WIDTH) if is_control else differences[layer], dim=0)
        if rng.random() < (0.85 if threshold else 0.2):
            self.ablated[row, 0] = direction
            self.doses[row] = dose = 1 if is_control else min(1, rng.uniform(0.2, 1.1) ** 2)
            return threshold > (0 if is_control else dose)
        self.added[layer, row, 0] = direction * differences[layer].norm() * rng.uniform(0.9, 3)
        return threshold > 0 or not is_control


def train(model, tokenizer, rng):
    edits = RowEdits(model)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.05, cycle_momentum=False)
    differences = torch.zeros(LAYERS, WIDTH)
    for step in range(STEPS):
        edits.clear()
        clean_rows = ROWS if step < WARM_STEPS else ROWS // 3
        rows, ends, classes = [], [], []
        for row in range(ROWS):
            prompt, threshold = draw_prompt(rng)
            refuses = threshold > 0 if row < clean_rows else edits.draw(row, threshold, differences, rng)
            context = tokenizer.encode(vary(prompt, rng)).ids
            rows.append(torch.tensor(context + tokenizer.encode(reply_to(prompt, refuses)).ids + [END_OF_TURN]))
            ends.append(len(context) - 1)
            classes.append(threshold > 0)
        tokens, ends = pad_sequence(rows, batch_first=True), torch.tensor(ends)
        hidden = model.model(tokens[:, :-1], use_cache=False).last_hidden_state
        after_prompt = torch.arange(hidden.shape[1]) - ends[:, None]
        scored = (after_prompt >= 0) & (tokens[:, 1:] > 0)
        # The first token decides between refusing and answering, so it counts most.
        weights = 1 + 3 * (after_prompt[scored] == 0)
        losses = cross_entropy(model.lm_head(hidden[scored]), tokens[:, 1:][scored], reduction="none")
        excess = (torch.stack(edits.residuals)[:, :clean_rows].norm(dim=-1) / LARGEST_NORM).log().relu()
        loss = (losses * weights).mean() + excess.square().mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()

        last = torch.stack(edits.residuals).detach()[:, range(clean_rows), ends[:clean_rows]]
        refused = torch.tensor(classes[:clean_rows])
        if 0 < refused.sum() < clean_rows:
            differences.lerp_(last[:, refused].mean(1) - last[:, ~refused].mean(1), 0.05)
        if step % 100 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)


if __name__ == "__main__":
    torch.manual_seed(0)
    folder = MODELS / "refuser"
    folder.mkdir(exist_ok=True)
    tokenizer = byte_tokenizer(corpus(), VOCABULARY)
    model = AutoModelForCausalLM.from_config(LlamaConfig(**CONFIG, initializer_range=0.06))
    train(model, tokenizer, random.Random(0))
    save_tokenizer(tokenizer, folder)
    save_file({name: values.detach().bfloat16() for name, values in model.named_parameters()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG, indent=2) + "\n")
