"""A sentence model in a folder, as sentence-transformers and Optimum export it, run by ONNX Runtime."""

import json
import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128

from crawler.base.arrays import Array
from crawler.base.errors import InlinkError, MissingExtra

TOKENIZER = "tokenizer.json"
_POOLING, _MODULES = "1_Pooling/config.json", "modules.json"
_SENTENCES, _PROMPTS = "sentence_bert_config.json", "config_sentence_transformers.json"
_TOKENIZER_CONFIG = "tokenizer_config.json"
CONFIGURATION = (TOKENIZER, _TOKENIZER_CONFIG, _POOLING, _MODULES, _SENTENCES, _PROMPTS)
# In the order of preference. Those in 8 bits are the fastest.
NETWORKS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
)

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "numkong")
_MAX_TOKENS = 512
_POOLED = "sentence_embedding"  # the output of a network that does its own pooling
_POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}


def check_extra() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise MissingExtra("search by meaning", "semantic")


def files_of(folder: Path) -> list[Path]:
    """All that shapes the vectors, the network first."""
    known = [folder / name for name in NETWORKS if (folder / name).is_file()]
    networks = known or sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    if not networks:
        raise InlinkError("it has no .onnx file")
    if not (folder / TOKENIZER).is_file():
        raise InlinkError(f"it has no {TOKENIZER}")
    weights = sorted(networks[0].parent.glob(f"{networks[0].name}?data*"))
    return [networks[0], *weights, *(folder / name for name in CONFIGURATION if (folder / name).is_file())]


def checksum_of(folder: Path) -> str:
    checksum = xxh3_128()
    for path in files_of(folder):
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum.update(block)
    return checksum.hexdigest()


class SentenceModel:
    """Threads may share one. It takes one text at a time, since the vectors of a quantised model depend on
    what else is in the batch, and since padding would cost all that batching gains.
    """

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = (
            "1"  # or the mere import starts a thread that reports to Microsoft
        )
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        sentences, prompts = _json(folder / _SENTENCES), _json(folder / _PROMPTS).get("prompts") or {}
        self._query_prompt = prompts.get("query") or ""
        self._passage_prompt = prompts.get("document") or prompts.get("passage") or ""
        self._lowers = bool(sentences.get("do_lower_case"))

        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        length = (
            sentences.get("max_seq_length")
            or (tokenizer.truncation and tokenizer.truncation.max_length)
            or _json(folder / _TOKENIZER_CONFIG).get("model_max_length")
        )
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=int(min(length or _MAX_TOKENS, _MAX_TOKENS)))
        self._tokenizer = tokenizer.compile()
        self.vocabulary_size = self._tokenizer.get_vocab_size()

        onnxruntime.disable_telemetry_events()  # on Windows, and if the program had imported it already
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores have a process each
        options.log_severity_level = 4  # what goes wrong is raised
        self._network = onnxruntime.InferenceSession(files_of(folder)[0], options, ["CPUExecutionProvider"])
        self._inputs = {
            each.name: np.int32 if "int32" in each.type else np.int64 for each in self._network.get_inputs()
        }
        outputs = [each.name for each in self._network.get_outputs()]
        self._output = _POOLED if _POOLED in outputs else outputs[0]
        self._pool = np.asarray if _POOLED in outputs else _pooling(folder)

    def query(self, text: str) -> Array:
        return self._vector(self._query_prompt + text)

    def passage(self, text: str) -> Array:
        return self._vector(self._passage_prompt + text)

    def pieces(self, word: str) -> int:
        """Into how many the model cuts a word: 1 for a common one, and many for one that it has never met."""
        return len(self._ids(word, add_special_tokens=False))

    def _ids(self, text: str, add_special_tokens: bool = True) -> list[int]:
        text = (text.lower() if self._lowers else text).encode(errors="replace").decode()
        encoding = self._tokenizer.encode(
            text, add_special_tokens=add_special_tokens, encode_special_tokens=True
        )
        return encoding.ids

    def _vector(self, text: str) -> Array:
        ids = np.array([self._ids(text)])
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        inputs = {name: offered[name].astype(kind) for name, kind in self._inputs.items() if name in offered}
        vector: Array = self._pool(self._network.run([self._output], inputs)[0][0].astype(np.float32))
        if vector.ndim != 1 or not np.isfinite(vector).all() or not vector.any():
            raise InlinkError("the network gives no vector for a text")
        vector /= np.linalg.norm(vector)
        return vector


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _pooling(folder: Path) -> Callable[[Array], Array]:
    if any(module["type"].endswith("Dense") for module in _json(folder / _MODULES)):
        raise InlinkError(f"it has a dense layer, but its network has no output {_POOLED}")
    stated = _json(folder / _POOLING)
    flags = [key.split("_")[2] for key, is_on in stated.items() if "pooling_mode_" in key and is_on]
    mode = stated.get("pooling_mode") or "+".join(flags) or "mean"
    if mode not in _POOLINGS:
        raise InlinkError(f"its pooling, {mode}, is none of {', '.join(_POOLINGS)}")
    return _POOLINGS[mode]
