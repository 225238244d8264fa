"""Checks `yantra trace` on a real GGUF file: its ids against llama.cpp's, and its answers against PyTorch's on that file.

With --original, it also compares the file with the safetensors checkpoint that it was made from.
Needs `npm run build`, and llama.cpp's `llama-tokenize` on the PATH.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from edited_model import FIXTURES, load, trace
from tokenizer_cases import TEXTS

PROMPTS = ["The capital of France is", "Once upon a time, there was", "Water boils at", "To make a cup of tea, first"]
TOLERANCE = 1e-3
# With this template a message is a plain document, which suits a base model too.
PLAIN_TEMPLATE = "{{ messages[0].content }}"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("--original", help="a hub id or a folder")
parser.add_argument("--backend", default="cpu")
parser.add_argument("--prompts", type=int, default=len(PROMPTS))
parser.add_argument("--generate", type=int, default=16)
arguments = parser.parse_args()


def yantra(model, texts, backend="cpu", **options):
    requests = [{"messages": [{"role": "user", "content": text}], **options} for text in texts]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "requests.json").write_text(json.dumps(requests))
        (folder / "template.jinja").write_text(PLAIN_TEMPLATE)
        command = ["node", FIXTURES.parent.parent / "bin" / "yantra.js", "trace", folder / "requests.json"]
        flags = ["--model", model, "--backend", backend, "--chat-template", folder / "template.jinja"]
        return json.loads(subprocess.check_output(command + flags))


def llama_cpp_ids(text):
    command = ["llama-tokenize", "--model", arguments.file, "--stdin", "--ids", "--no-escape", "--log-disable"]
    return json.loads(subprocess.check_output(command, input=text.encode(), stderr=subprocess.DEVNULL))


def largest_error(replies, expected):
    def rows(reply):
        return [torch.tensor(row) for row in reply["residuals"] + [reply["logits"]]]

    pairs = [pair for ours, theirs in zip(replies, expected) for pair in zip(rows(ours), rows(theirs), strict=True)]
    return max(float((ours - theirs).norm() / theirs.norm()) for ours, theirs in pairs)


def same_tokens(replies, expected):
    return sum(ours["generated"][: len(theirs["generated"])] == theirs["generated"] for ours, theirs in zip(replies, expected))


def mean_kl(replies, expected):
    ours, theirs = (torch.tensor([reply["logits"] for reply in side]).log_softmax(-1) for side in (replies, expected))
    return float((theirs.exp() * (theirs - ours)).sum(-1).mean())


same_ids = sum(reply["tokens"] == llama_cpp_ids(text) for text, reply in zip(TEXTS, yantra(arguments.file, TEXTS)))
print(f"Ids equal to llama.cpp's: {same_ids} of {len(TEXTS)} texts")

prompts = PROMPTS[: arguments.prompts]
options = {"generate": arguments.generate, "stop": False, "residuals": True, "logits": True}
replies = yantra(arguments.file, prompts, arguments.backend, **options)
model = load(arguments.file.parent, gguf_file=arguments.file.name)
expected = [trace(model, {**options, "tokens": reply["tokens"]}, []) for reply in replies]
error, same = largest_error(replies, expected), same_tokens(replies, expected)
print(f"PyTorch on the same file: largest relative error {error:.1e}; equal replies {same} of {len(prompts)}")
print(f"First reply: {prompts[0]}{replies[0]['text']!r}")

if arguments.original:
    original = yantra(arguments.original, prompts, **options)
    first = sum(ours["generated"][0] == theirs["generated"][0] for ours, theirs in zip(replies, original))
    print(
        f"The original: largest relative error {largest_error(replies, original):.1e}; "
        f"next-token KL {mean_kl(replies, original):.4f} nats; equal first tokens {first} of {len(prompts)}"
    )
sys.exit(0 if same_ids == len(TEXTS) and error < TOLERANCE and same == len(prompts) else 1)
