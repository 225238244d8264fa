"""Writes test/fixtures/sae/saelens/: small autoencoders saved by SAELens itself, with the output that it gives.

With a folder as its argument, it instead loads that folder in SAELens and prints the reconstruction of the same rows.
Needs `pip install sae-lens`.
"""

import json
import sys
from pathlib import Path

import sae_lens
import torch
from sae_lens.saes.sae import SAEMetadata

WIDTH, FEATURES = 8, 12
torch.manual_seed(0)
rows = torch.randn(5, WIDTH)

if len(sys.argv) > 1:
    print(json.dumps(sae_lens.SAE.load_from_disk(sys.argv[1])(rows).tolist()))
    sys.exit()

KINDS = {
    "jumprelu": (sae_lens.JumpReLUSAE, sae_lens.JumpReLUSAEConfig, {}),
    "standard": (sae_lens.StandardSAE, sae_lens.StandardSAEConfig, {"apply_b_dec_to_input": False}),
    "topk": (sae_lens.TopKSAE, sae_lens.TopKSAEConfig, {"k": 3}),
    "topk-rescaled": (sae_lens.TopKSAE, sae_lens.TopKSAEConfig, {"k": 3, "rescale_acts_by_decoder_norm": True}),
}
root = Path(__file__).parent.parent / "test/fixtures/sae/saelens"
outputs = {}
for name, (make, configure, settings) in KINDS.items():
    metadata = SAEMetadata(model_name="tiny", hook_name="blocks.2.hook_resid_pre")
    sae = make(configure(d_in=WIDTH, d_sae=FEATURES, metadata=metadata, **settings))
    with torch.no_grad():
        for key, tensor in sae.named_parameters():
            tensor.copy_(torch.rand_like(tensor) if key == "threshold" else 0.5 * torch.randn_like(tensor))
    sae.save_model(root / name)
    outputs[name] = sae(rows).tolist()

(root / "expected.json").write_text(json.dumps({"rows": rows.tolist(), "outputs": outputs}) + "\n")
