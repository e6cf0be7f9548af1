"""What the other places of a document, and of its collection, say about a candidate."""

from typing import NamedTuple

import numpy as np
from numba import njit

from gritner.linking.candidates import NAME_FEATURES, Options

_SCALES = (
    np.array([40.0, 400.0, 2000.0]) / 6371
)  # A district, a country and a continent, in the earth's radii.
_DOCUMENT_ANCHORS, _COLLECTION_ANCHORS = 40, 300
_KEPT, _HOPELESS = 8, 0.002

_NEARNESS = {"district": 1, "country": 1, "continent": 1, "anchors": 0}
CONTEXT_FEATURES = {
    "by_name": 1,
    "best_rival": -1,
    "share_in_document": 1,
    "share_in_collection": 1,
    **{f"document_{name}": sign for name, sign in _NEARNESS.items()},
    **{f"collection_{name}": sign for name, sign in _NEARNESS.items()},
    **{
        name: NAME_FEATURES[name]
        for name in ("population", "earlier_share", "earlier_against_share", "gazetteer_size")
    },
}


class Readings(NamedTuple):
    """A row for each candidate of each use. A use is one name in one document."""

    use: np.ndarray
    option: np.ndarray
    features: np.ndarray  # CONTEXT_FEATURES


@njit(cache=True, nogil=True)
def _nearness(points: np.ndarray, owners: np.ndarray, runs: np.ndarray, anchors: tuple) -> np.ndarray:
    """For each point, the weighted share of other names' anchors that are near it, and their total weight."""
    anchor_points, anchor_owners, weights = anchors
    found = np.full((len(points), len(_SCALES) + 1), -1.0, np.float32)
    for at in range(len(points)):
        if np.isnan(points[at, 0]):
            continue
        found[at] = 0
        for anchor in range(runs[at, 0], runs[at, 1]):
            if anchor_owners[anchor] != owners[at]:
                squared = 0.0
                for axis in range(3):
                    squared += (points[at, axis] - anchor_points[anchor, axis]) ** 2
                for scale in range(len(_SCALES)):
                    found[at, scale] += weights[anchor] / (1 + squared / _SCALES[scale] ** 2)
                found[at, -1] += weights[anchor]
        for scale in range(len(_SCALES)):  # With few anchors, the shares stay near a typical value.
            found[at, scale] = (found[at, scale] + 0.5 * _SCALES[scale]) / (found[at, -1] + 0.5)
    return found


def _points(options: Options) -> np.ndarray:
    degrees = np.array([(record.latitude, record.longitude) for record in options.records], float)
    latitude, longitude = np.radians(degrees).T
    across = np.cos(latitude)
    return np.stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)], axis=1)


def _share(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    return values / np.bincount(owners, values)[owners]


def read_in_context(
    options: Options, by_name: np.ndarray, use_documents: np.ndarray, use_names: np.ndarray
) -> Readings:
    """`by_name` is each option's chance before its context is known."""
    order = np.lexsort((-by_name, options.name))
    rank = np.arange(len(order)) - np.searchsorted(options.name[order], options.name[order])
    is_kept = (rank == 0) | ((rank < _KEPT) & (by_name[order] > _HOPELESS))
    kept, rank = order[is_kept], rank[is_kept]
    names, chance, points = options.name[kept], by_name[kept], _points(options)[kept]
    first = np.arange(len(kept)) - rank
    has_second = np.append(rank[1:] == 1, False)
    rival = np.where(rank > 0, chance[first], np.roll(chance, -1) * has_second)
    # A name's best candidate is its anchor. It weighs as much as it leads the next.
    weight = np.where((rank == 0) & ~np.isnan(points[:, 0]), chance - rival / 2, 0)

    starts = np.searchsorted(names, use_names)
    sizes = np.searchsorted(names, use_names, "right") - starts
    use = np.repeat(np.arange(len(use_names)), sizes)
    row = np.arange(len(use)) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)

    spread = weight * np.sqrt(np.bincount(row, minlength=len(kept)))
    top = np.argsort(-spread, kind="stable")[: min(_COLLECTION_ANCHORS, np.count_nonzero(spread))]
    everywhere = np.tile([0, len(top)], (len(kept), 1))
    in_collection = _nearness(points, names, everywhere, (points[top], names[top], spread[top]))[row]

    documents = use_documents[use]
    anchors = np.flatnonzero(weight[row] > 0)
    anchors = anchors[np.lexsort((-weight[row[anchors]], documents[anchors]))]
    begins, ends = (np.searchsorted(documents[anchors], documents, side) for side in ("left", "right"))
    runs = np.stack([begins, np.minimum(ends, begins + _DOCUMENT_ANCHORS)], axis=1)
    top = row[anchors]
    in_document = _nearness(points[row], names[row], runs, (points[top], names[top], weight[top]))

    shares = [_share(chance[row] * np.abs(near[:, 1]), use) for near in (in_document, in_collection)]
    repeated = [list(NAME_FEATURES).index(name) for name in CONTEXT_FEATURES if name in NAME_FEATURES]
    columns = [
        chance[row],
        rival[row],
        *shares,
        *in_document.T,
        *in_collection.T,
        *options.features[:, repeated][kept[row]].T,
    ]
    return Readings(use, kept[row], np.stack(columns, axis=1, dtype=np.float32))
