import json

import numpy as np
import pytest

VOCABULARY = "[PAD] [UNK] [CLS] [SEP] [ ] sep dog a ##s ##b ##c ##d ##e".split()  # noqa: SIM905
HIDDEN, INNER, LAYERS, POSITIONS = 12, 20, 2, 8


@pytest.fixture(scope="session")
def tensors():
    """The weights of a tiny random BERT, as a checkpoint names them."""
    shapes = {
        "embeddings.word_embeddings.weight": (len(VOCABULARY), HIDDEN),
        "embeddings.position_embeddings.weight": (POSITIONS, HIDDEN),
        "embeddings.token_type_embeddings.weight": (2, HIDDEN),
    }
    modules = {"embeddings.LayerNorm": (HIDDEN,)}
    for layer in range(LAYERS):
        for name, shape in {
            "attention.self.query": (HIDDEN, HIDDEN),
            "attention.self.key": (HIDDEN, HIDDEN),
            "attention.self.value": (HIDDEN, HIDDEN),
            "attention.output.dense": (HIDDEN, HIDDEN),
            "attention.output.LayerNorm": (HIDDEN,),
            "intermediate.dense": (INNER, HIDDEN),
            "output.dense": (HIDDEN, INNER),
            "output.LayerNorm": (HIDDEN,),
        }.items():
            modules[f"encoder.layer.{layer}.{name}"] = shape
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(0)
    return {
        name: rng.normal(name.endswith("LayerNorm.weight"), 0.3, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


@pytest.fixture
def checkpoint(tmp_path, tensors):
    """A folder that holds `tensors`, with a tokenizer that is set to truncate and pad."""
    tokenizers = pytest.importorskip("tokenizers")
    pytest.importorskip("safetensors.numpy").save_file(tensors, tmp_path / "model.safetensors")
    vocabulary = {piece: index for index, piece in enumerate(VOCABULARY)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(VOCABULARY[:4])
    tokenizer.enable_truncation(2)
    tokenizer.enable_padding(length=2)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "hidden_size": HIDDEN,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 3,
        "intermediate_size": INNER,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-3,
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    return tmp_path
