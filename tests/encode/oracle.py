"""The libraries' own answers, and small models that they save. Run as a process, apart from TensorFlow."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Pooling

folder = Path(sys.argv[1])
texts = json.loads((folder / "texts.json").read_text())
pictures = [Image.open(path).convert("RGB") for path in sorted(folder.glob("*.jpg"))]
answers = {}
torch.manual_seed(0)

minilm = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
answers["minilm"] = minilm.encode(texts)

own = SentenceTransformer(
    modules=[minilm[0], Pooling(384, "cls"), Dense(384, 32)],
    prompts={"query": "question: ", "document": "passage: "},
    similarity_fn_name="euclidean",
)
own.save(str(folder / "own"), create_model_card=False)
answers["own documents"], answers["own queries"] = own.encode_document(texts), own.encode_query(texts)
shutil.copytree(folder / "own", folder / "pickled", copy_function=lambda source, link: Path(link).symlink_to(source))
(folder / "pickled/2_Dense/model.safetensors").unlink()
torch.save(own[2].state_dict(), folder / "pickled/2_Dense/pytorch_model.bin")

with torch.inference_mode():
    processor = transformers.AutoImageProcessor.from_pretrained("facebook/dinov2-small", backend="pil")
    dinov2 = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
    answers["dinov2"] = dinov2(**processor(pictures, return_tensors="pt")).pooler_output.numpy()

    # A classifier, whose checkpoint has no pooler.
    config = transformers.ViTConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32, initializer_range=0.2
    )
    classifier = transformers.ViTForImageClassification(config).eval()
    processor = transformers.ViTImageProcessorPil(image_mean=[0.2, 0.5, 0.7])
    classifier.save_pretrained(folder / "classifier")
    processor.save_pretrained(folder / "classifier")
    answers["classifier"] = classifier.vit(**processor(pictures, return_tensors="pt")).last_hidden_state[:, 0].numpy()

np.savez(folder / "answers.npz", **answers)
