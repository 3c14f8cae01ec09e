"""The first stage of training: the base grammar, and its k-best lists cached on disk."""

import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from xccg.checksums import short
from xccg.constituency import grammar_file
from xccg.constituency.config import Config
from xccg.constituency.treebank import read_trees, tree_files, words_of
from xccg.cvg.binarisation import Annotation, binarise
from xccg.cvg.forest import Forest, single
from xccg.cvg.lists import Judge, KBestList
from xccg.cvg.pcfg import Counts, Derivation, Pcfg, count, symbols_of
from xccg.errors import InputError
from xccg.formats.penn import read_penn
from xccg.grammar.tree import Tree
from xccg.text.forms import is_peculiar, normalise
from xccg.text.words import WordSettings, choose_vectors
from xccg.treebank.augmentation.tree_styles import without_final_mark
from xccg.workspace import storage
from xccg.workspace.identity import comparable, training_source
from xccg.workspace.locks import lead, locked
from xccg.workspace.settings import part

FORMAT = 1
_log = logging.getLogger(__name__)


class Cached(NamedTuple):
    counts: Counts
    train: list[KBestList]
    dev: list[KBestList]


def documents(sentences: Sequence[Sequence[str]]) -> Iterable[tuple[str, Sequence[str]]]:
    """Trees do not name their documents, so each tenth of the treebank stands for one."""
    return ((str(10 * i // len(sentences)), words) for i, words in enumerate(sentences))


def _publishable(
    sentences: Sequence[Sequence[str]], settings: WordSettings
) -> Callable[[str], bool]:
    """Says which normal forms the lexicon may list: those in common use or in enough documents."""
    common = set(choose_vectors(settings, Counter(w for words in sentences for w in words)).words)
    homes = defaultdict(set)
    for document, words in documents(sentences):
        for word in words:
            homes[normalise(word)].add(document)
    return {
        form
        for form, found in homes.items()
        if (len(found) >= settings.min_documents or {form, form.lower()} & common)
        and not is_peculiar(form)
    }.__contains__


def _trees(path: Path, split: str) -> list[Tree]:
    malformed: list[InputError] = []
    trees = read_trees(path, split, malformed.append if split == "train" else None)
    if malformed:
        _log.warning(
            "Skipping %d malformed trees; the first is at %s", len(malformed), malformed[0]
        )
    return trees


def _derivations(trees: Iterable[Tree], annotation: Annotation) -> list[Derivation]:
    return [Derivation(words, binarise(t, annotation)) for t in trees if (words := words_of(t))]


def extra_trees(config: Config, pcfg: Pcfg) -> Sequence[tuple[Sequence[str], Forest]]:
    """Those of `guide.extra` that are short enough, and have only the treebank's labels."""
    if not config.guide.extra:
        return []
    annotation, trees, total = part(Annotation, config.pcfg), [], 0
    for tree in read_penn(config.guide.extra):
        total += 1
        if 0 < len(words := words_of(tree)) <= config.lists.max_words:
            nodes = binarise(tree, annotation)
            if all(node.symbol.label in pcfg.label_ids for node in nodes):
                trees.append((words, single(nodes, pcfg.label_ids, 0.0)))
    if not trees:
        raise InputError(
            config.guide.extra,
            "has no usable tree: each is too long, or has a label that the treebank lacks",
        )
    _log.info("guide: %d of %d extra trees are short and have known labels", len(trees), total)
    return trees


def write_lists(path: Path, lists: Sequence[KBestList]) -> None:
    storage.write_json(path.with_suffix(".json"), {"words": [each.words for each in lists]})
    rows = [(*each.forest, each.correct, each.predicted) for each in lists]
    columns = zip((*Forest._fields, "correct", "predicted"), zip(*rows, strict=True), strict=False)
    arrays = {name: np.concatenate(column) for name, column in columns}
    arrays["sizes"] = np.array([(len(e.forest.nodes), len(e.correct)) for e in lists], int)
    if states := [each.states for each in lists if each.states is not None]:
        arrays["states"] = np.concatenate(states)
    storage.write_arrays(path, arrays)


def read_lists(path: Path) -> list[KBestList]:
    sentences, arrays = storage.read_json(path.with_suffix(".json")), storage.read_arrays(path)
    with storage.reading(path):
        if not sentences["words"]:
            return []
        node_ends, tree_ends = arrays["sizes"].cumsum(0)[:-1].T
        names = "roots", "scores", "correct", "predicted"
        columns = [np.split(arrays[name], tree_ends) for name in names]
        if "states" in arrays:
            word_ends = np.cumsum([len(words) for words in sentences["words"]])
            columns.append(np.split(arrays["states"], word_ends[:-1]))
        rows = zip(sentences["words"], np.split(arrays["nodes"], node_ends), *columns, strict=True)
        return [KBestList(row[0], Forest(*row[1:4]), *row[4:]) for row in rows]


def _parse(
    pcfg: Pcfg, derivations: Sequence[Derivation], k: int, max_words: int, name: str
) -> list[KBestList]:
    judge, lists = Judge(pcfg.labels), []
    for gold in tqdm(derivations, name, leave=False, disable=None):
        if len(gold.words) <= max_words:
            lists.append(judge(gold.words, pcfg.parse(gold.words, k), pcfg.forest_of(gold)))
    _log.info("%s: %d lists", name, len(lists))
    return lists


def list_settings(config: Config, train_path: Path, dev_path: Path) -> dict[str, dict]:
    """All that the lists depend on."""
    for path, split in ((train_path, "train"), (dev_path, "dev")):
        if not path.exists():
            raise InputError(path, "cannot be read: No such file or directory")
        tree_files(path, split)
    settings = comparable(config, train_path, dev_path)
    del settings["lists"]["cache"]
    return {key: settings[key] for key in ("words", "pcfg", "lists", "data")}


def _home(config: Config, root: Path, name: str) -> Path:
    """Where lists are kept. They are large, so those of `start_from` are read where they lie."""
    own = Path(config.lists.cache or root / "lists") / name
    if config.lists.cache or not config.start_from or own.exists():
        return own
    source = Path(config.start_from)
    if found := [*source.glob(f"lists/{name}"), *sorted(source.glob(f"*/lists/{name}"))]:
        return found[0]
    among_siblings = source.resolve() == root.resolve().parent
    return source / ".shared" / "lists" / name if among_siblings else own


def cached_lists(config: Config, train_path: Path, dev_path: Path, root: Path) -> Cached:
    """Makes whichever lists the cache lacks, a fold at a time, and reads them all."""
    source = training_source(__name__, without=["xccg.constituency.config"])
    key = repr((FORMAT, list_settings(config, train_path, dev_path), source))
    directory = _home(config, root, short(key))
    folds = [directory / f"fold-{i}.npz" for i in range(1, max(config.lists.folds, 1) + 1)]
    dev = directory / "dev.npz"

    def finished() -> bool:
        return all(path.exists() for path in (*folds, dev, directory / grammar_file.NAMES))

    def fill() -> None:
        if not finished():  # A finished cache may be read-only.
            with locked(directory / ".lock", "lists"):
                if not finished():
                    return _fill(config, train_path, dev_path, folds, dev)
        _log.info("lists: already finished")

    lead(fill)
    train = [each for fold in folds for each in read_lists(fold)]
    cached = Cached(grammar_file.read_grammar(directory), train, read_lists(dev))
    for path, lists in ((train_path, cached.train), (dev_path, cached.dev)):
        if not lists:
            raise InputError(path, f"has no tree of at most {config.lists.max_words} words")
    return cached


def counts_without(config: Config, train_path: Path, start: int, end: int) -> Counts:
    """The grammar of all training trees but those of this run of the lists."""
    train = _derivations(_trees(train_path, "train"), part(Annotation, config.pcfg))
    listed = [i for i, each in enumerate(train) if len(each.words) <= config.lists.max_words]
    keep = _publishable([derivation.words for derivation in train], config.words)
    return count(train[: listed[start]] + train[listed[end - 1] + 1 :], symbols_of(train), keep)


def counts_with_unmarked(config: Config, train_path: Path) -> Counts:
    """The grammar of the training trees, and of each question again without its question mark."""
    trees, annotation = _trees(train_path, "train"), part(Annotation, config.pcfg)
    train = _derivations(trees, annotation)
    keep = _publishable([derivation.words for derivation in train], config.words)
    questions = (without_final_mark(tree) for tree in trees if words_of(tree)[-1:] == ["?"])
    labels = {node.symbol.label for derivation in train for node in derivation.nodes}
    train += [  # The networks have weights for just these labels.
        derivation
        for derivation in _derivations(questions, annotation)
        if all(node.symbol.label in labels for node in derivation.nodes)
    ]
    return count(train, symbols_of(train), keep)


def _fill(config: Config, train_path: Path, dev_path: Path, folds: list[Path], dev: Path) -> None:
    annotation, settings = part(Annotation, config.pcfg), config.lists
    held_out = _derivations(_trees(dev_path, "dev"), annotation)
    train = _derivations(_trees(train_path, "train"), annotation)
    symbols = symbols_of(train)
    keep = _publishable([derivation.words for derivation in train], config.words)
    edges = np.linspace(0, len(train), len(folds) + 1).astype(int)
    parts = [train[start:end] for start, end in itertools.pairwise(edges)]
    counts = [count(derivations, symbols, keep) for derivations in parts]
    whole = sum(counts[1:], counts[0])
    grammar_file.write_grammar(dev.parent, whole)
    _log.info("%d training trees, %d symbols, %d rules", len(train), len(symbols), len(whole.rules))

    if not dev.exists():
        pcfg = Pcfg(whole, config.pcfg.beam)
        write_lists(dev, _parse(pcfg, held_out, config.pcfg.k, settings.max_words, "dev"))
    # A grammar knows its own training trees too well, so each fold is parsed by the others.
    for path, derivations, own in zip(folds, parts, counts, strict=True):
        if not path.exists():
            pcfg = Pcfg(whole - own if len(derivations) < len(train) else whole, config.pcfg.beam)
            write_lists(path, _parse(pcfg, derivations, settings.k, settings.max_words, path.stem))
