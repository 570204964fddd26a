"""The tables of docs/accuracy.md, from a folder of pairs.

python benchmarks/accuracy.py PAIRS [--seeds 3] [--paper-steps 300] [--workers 2]

Each pair is a folder with the ENVI files source.hdr, source_labels.hdr, target.hdr and target_labels.hdr.
"""

import argparse
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy import ndimage
from sklearn.metrics import roc_auc_score

import spdda_engine as spdda
from spdda_engine.studies import peers

VNIR_ENDS_NM, FEW, PAPER_BATCH = 1000, 10, 64


def open_side(pair, role):
    scene = spdda.open_scene(pair / f"{role}.hdr")
    return scene, spdda.open_labels(pair / f"{role}_labels.hdr", scene)


def percent(class_map, reference):
    scores = spdda.assess(class_map, reference).scores
    return 100 * scores.oa, 100 * scores.aa


def only(labels, where):
    return replace(labels, ids=labels.ids * where)


def few_labels(reference, seed, other_fields):
    """Ten pixels a class (at most half of one), and the pixels to score on."""
    random, chosen, scored = np.random.default_rng(seed), np.zeros_like(reference.ids, bool), reference.ids > 0
    for entry in reference.classes:
        pool = members = reference.ids == entry.id
        if other_fields:
            fields, count = ndimage.label(members, np.ones((3, 3)))
            pool = np.isin(fields, 1 + random.permutation(count)[: count // 2])
            scored &= ~pool
        chosen.flat[random.permutation(np.flatnonzero(pool))[: min(FEW, members.sum() // 2)]] = True
    return only(reference, chosen), only(reference, scored & ~chosen)


def calibration_error(confidence, right):
    """The expected calibration error over ten bins."""
    return 100 * np.abs(np.bincount((confidence * 10).astype(int), confidence - right)).sum() / len(right)


def confidence_figures(model, target, prediction, reference):
    scored = (reference.ids > 0) & (prediction.ids > 0)
    right, confidence = (prediction.ids == reference.ids)[scored], prediction.confidence[scored] / 100
    spectra = model.feed(target).read(*(range(-6, side + 6) for side in target.grid.shape)).spectra
    own = model.classifier.probabilities(spectra[None])[0].amax(dim=0).detach().numpy()[scored]
    ranked = right[np.argsort(-confidence, kind="stable")]
    return {
        "accuracy": [100 * right.mean()],
        "the network's own confidence / error": [100 * own.mean(), calibration_error(own, right)],
        "our confidence / error": [100 * confidence.mean(), calibration_error(confidence, right)],
        "accuracy of the surest 75 / 50 / 25%": [100 * ranked[: len(right) * n // 4].mean() for n in (3, 2, 1)],
        "unknown ground": [100 * (prediction.unknown[prediction.ids > 0] > 100).mean()],
    }


def unknown_figures(source, labels, target, reference, seed):
    """Each class in turn is left out. The layer does not depend on the network, so one step of training will do."""
    found = defaultdict(list)
    stripes = np.arange(source.grid.cols) // 16 % 2 == 0
    for entry in labels.classes:
        known = only(labels, (labels.ids != entry.id) & stripes)
        model = spdda.train(source, known, spdda.Settings(recipe="plain", steps=1, seed=seed), meant_for=[target])
        for place, scene, truth in (("source", source, labels.ids * ~stripes), ("target", target, reference.ids)):
            unknown = spdda.classify(model, scene).unknown
            scored = (truth > 0) & (unknown > 0)
            if (truth[scored] == entry.id).any():
                found[f"AUROC on the {place}"].append(100 * roc_auc_score(truth[scored] == entry.id, unknown[scored]))
    return {name: [np.mean(values)] for name, values in found.items()}


def measure(pair, seed, paper_steps):
    """Each table's columns, for one pair and seed."""
    (source, labels), (target, reference) = open_side(pair, "source"), open_side(pair, "target")
    vnir = replace(target, bands=replace(target.bands, good=target.bands.wavelengths < VNIR_ENDS_NM))

    def trained(*meant_for, **choices):
        return spdda.train(source, labels, spdda.Settings(seed=seed, **choices), meant_for=meant_for)

    def score(model, scene=target, truth=reference):
        return percent(spdda.classify(model, scene), truth)

    model, universal = trained(target), trained()
    prediction = spdda.classify(model, target)
    source_only = {
        title: percent(peers.fit(name, source, labels, target, seed).predict(reference.ids > 0), reference)
        for name, title in peers.PEERS.items()
    }
    source_only |= {"plain": score(trained(target, recipe="plain")), "default": percent(prediction, reference)}
    if paper_steps and seed == 0:
        source_only["paper"] = score(trained(target, recipe="paper", steps=paper_steps, batch_size=PAPER_BATCH))
    refined = {}
    for name, other_fields in (("random pixels", False), ("other fields", True)):
        few, scored = few_labels(reference, seed, other_fields)
        refined[f"{name}: before"] = percent(prediction, scored)
        refined[f"{name}: after"] = score(spdda.refine(model, target, few, seed=seed), truth=scored)
    return {
        "Source only": source_only,
        "Any sensor": {
            "with --for": source_only["default"],
            "without": score(universal),
            "VNIR only, with --for": score(trained(vnir), vnir),
            "VNIR only, without": score(universal, vnir),
        },
        "Refined": refined,
        "Confidence": confidence_figures(model, target, prediction, reference),
        "Unknown ground": unknown_figures(source, labels, target, reference, seed),
    }


def print_table(title, cells):
    """Takes each column's figures by pair, one list for each seed."""
    print(f"\n## {title}\n\n| Pair | {' | '.join(cells)} |\n|{'---|' * (len(cells) + 1)}")
    means = [{pair: np.mean(runs, axis=0) for pair, runs in column.items()} for column in cells.values()]
    means = [column | {"**mean**": np.mean(list(column.values()), axis=0)} for column in means]
    for pair in means[0]:
        print("|", pair, *(f"| {' / '.join(f'{x:.1f}' for x in column.get(pair, []))}" for column in means), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--paper-steps", type=int, default=300, help="with one seed; 0 leaves the recipe out")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    pairs = sorted(path for path in args.pairs.iterdir() if path.is_dir())
    os.environ["OMP_NUM_THREADS"] = "1"
    tables = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    with ProcessPoolExecutor(args.workers, get_context("spawn")) as pool:
        runs = [
            (pair, pool.submit(measure, pair, seed, args.paper_steps)) for seed in range(args.seeds) for pair in pairs
        ]
        for pair, run in runs:
            for title, columns in run.result().items():
                for column, figures in columns.items():
                    tables[title][column][pair.name].append(figures)
    for title, cells in tables.items():
        print_table(title, cells)


if __name__ == "__main__":
    main()
