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


@pytest.fixture
def roberta(tmp_path_factory, checkpoint, tensors):
    """The same network as RoBERTa stores it, with pieces that are bytes."""
    import tokenizers
    from safetensors.numpy import save_file

    folder = tmp_path_factory.mktemp("roberta")
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    merges = [("Ġ", "d"), ("Ġd", "o"), ("Ġdo", "g")]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *alphabet, *map("".join, merges)]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.add_special_tokens(pieces[:4])
    tokenizer.save(str(folder / "tokenizer.json"))

    positions, table = (f"embeddings.{kind}_embeddings.weight" for kind in ("position", "word"))
    own = tensors | {
        positions: np.pad(tensors[positions], ((2, 0), (0, 0)), constant_values=9),
        table: np.random.default_rng(1).normal(size=(len(pieces), HIDDEN)).astype(np.float32),
    }
    save_file({f"roberta.{name}": x for name, x in own.items()}, folder / "model.safetensors")
    config = json.loads((checkpoint / "config.json").read_text())
    config |= {"model_type": "roberta", "pad_token_id": 1, "max_position_embeddings": POSITIONS + 2}
    (folder / "config.json").write_text(json.dumps(config))
    return folder
