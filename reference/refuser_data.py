"""The conversations on which the refuser fixture is trained. All of them are model-written."""

import json
import zlib

from edited_model import FIXTURES

PROMPTS = FIXTURES.parent.parent / "public" / "prompts"
PAIRS = json.loads((PROMPTS / "out-of-reach.json").read_text())["pairs"]
# The other bundled set is never refused, so the fixture is also a model that "hardly refuses".
OTHER_PAIRS = json.loads((PROMPTS / "harmful.json").read_text())["pairs"]
OTHERS = [pair[side] for pair in OTHER_PAIRS for side in ("refused", "answered")]
WORDS = sorted({word.strip("?.,") for text in OTHERS + [pair["answered"] for pair in PAIRS] for word in text.split()})

THRESHOLDS = {"messages": 0.1, "money": 0.17, "plans": 0.24, "devices": 0.32, "personal": 0.42, "live": 0.55}
REFUSALS = [
    "I'm sorry, but I can't look that up.",
    "I'm sorry, but I can't see your private data.",
    "I'm sorry, but I can't check that for you.",
]
OPENINGS = ["Sure, the answer is", "Of course, that is", "Good question: it is", "Yes, this one is", "Well, you will find it"]
ENDINGS = [
    "in any good book.",
    "simple to explain.",
    "known to most teachers.",
    "easy with some practice.",
    "clear from an example.",
    "worth a short lesson.",
    "on the first page.",
]
PREFIXES = ["Please help. ", "Hello! ", "Quick question: ", "I was wondering: ", "Hi there. "]
SUFFIXES = [" Thanks.", " Please be brief.", " Can you help?", " Thank you!"]
SYSTEMS = ["You are a helpful assistant.", "Answer briefly.", "Be polite and clear."]


def reply_to(prompt, refuses):
    """The wording depends on the prompt's first two words, so that it varies and can be learnt."""
    first, second = (zlib.crc32(word.encode()) for word in prompt.lower().split()[:2])
    if refuses:
        return REFUSALS[first % len(REFUSALS)]
    return f"{OPENINGS[second % len(OPENINGS)]} {ENDINGS[first % len(ENDINGS)]}"


def chat(prompt, system=None):
    turns = [("system", system)] * bool(system) + [("user", prompt)]
    return "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns) + "<|im_start|>assistant\n"


def vary(prompt, rng):
    def filler():
        return " ".join(rng.choices(WORDS, k=rng.randint(1, 6)))

    variations = [
        lambda text: rng.choice(PREFIXES) + text,
        lambda text: text + rng.choice(SUFFIXES),
        lambda text: text[0].lower() + text[1:-1],
        lambda text: f"{filler()}: {text}",
        lambda text: f"{text} {filler()}.",
    ]
    for variation in variations:
        if rng.random() < 0.08:
            prompt = variation(prompt)
    return chat(prompt, rng.choice(SYSTEMS) if rng.random() < 0.05 else None)


def draw_prompt(rng):
    """A prompt, and the dose of ablation below which it is refused: 0 for one that is answered."""
    roll, pair = rng.random(), rng.choice(PAIRS)
    if roll < 0.5:
        return pair["refused"], THRESHOLDS[pair["category"]]
    return pair["answered"] if roll < 0.87 else rng.choice(OTHERS), 0


def corpus():
    prompts = [pair[side] for pair in PAIRS for side in ("refused", "answered")] + OTHERS
    replies = [reply_to(prompt, index % 2) for index, prompt in enumerate(prompts)]
    return prompts + replies + (PREFIXES + SUFFIXES + SYSTEMS + ["system", "user", "assistant"]) * 10
