"""Dev LF under minimum Bayes risk: python -m launch.risk MODEL DEV"""

import dataclasses
import sys

from xccg.metrics.dependency_scores import analyse, count, scores
from xccg.pipeline import runtime, storage
from xccg.pipeline.corpus import read_examples
from xccg.pipeline.decoding import search
from xccg.pipeline.model import load_model
from xccg.pipeline.risk import LIST_SIZE, by_risk

runtime.prepare()
model, dev = load_model(storage.find_model(sys.argv[1])), read_examples(sys.argv[2], "dev")
design, decoding = model.design, dataclasses.replace(model.decoding, nbest=LIST_SIZE)
tagged = design.tag(model.params, design.encode([e.words for e in dev]))
lists = search(design, model.params["parser"], tagged, decoding)
for scale in (0.0, 1.0, 1.5):
    counts = []
    for e, found in zip(dev, lists, strict=True):
        best = (by_risk(design, e.words, found, scale) if scale else found)[0]
        derivation = design.inventory.replay(best.actions, e.words, e.words)
        counts.append(count(e.gold(design.conventions), analyse(derivation, design.conventions)))
    print(scale, scores(counts)["lf"], flush=True)
