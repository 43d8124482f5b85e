"""Encodes a corpus with all-MiniLM-L6-v2 once, into the cache. It is a peer, and no part of docvecs."""

import time

import numpy as np
import torch

from docvecs.data.cache import cache_root, cached, key_of

NAME = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # the model's own limit


@torch.inference_mode()
def encode(texts):
    from transformers import AutoModel, AutoTokenizer

    fast = torch.cpu.get_capabilities().get("avx512_bf16")
    model = AutoModel.from_pretrained(NAME, dtype=torch.bfloat16 if fast else torch.float32)
    tokenizer, vectors = AutoTokenizer.from_pretrained(NAME), np.zeros((len(texts), 384), np.float32)
    started = time.process_time()
    ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    for rows in np.array_split(np.argsort([len(row) for row in ids]), len(ids) // 8):
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, pad_to_multiple_of=4, return_tensors="pt")
        states = model(**batch).last_hidden_state.float() * batch["attention_mask"][:, :, None]
        vectors[rows] = states.sum(1).numpy()  # the mean's direction
    return vectors, time.process_time() - started


def pretrained_vectors(task):
    """The gallery's and the queries' vectors, and the CPU seconds for the queries."""
    parts = []
    for texts in task.texts(task.gallery), task.texts(task.queries):
        folder = cache_root() / f"minilm-{key_of(texts)}"
        cached(folder, lambda draft, texts=texts: np.savez(draft / "vectors.npz", *encode(texts)))
        parts.append(np.load(folder / "vectors.npz"))
    return parts[0]["arr_0"], parts[1]["arr_0"], float(parts[1]["arr_1"])
