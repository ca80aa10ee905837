"""The last part of a build: the graph of documents that the default expansion runs on."""

import numpy as np
from scipy.sparse import csr_array

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Matrix
from termweave.service.vectors import documents


def write_document_graph(build: Build, term_view: documents.View) -> None:
    """Add the holders, positions and steps of the independent documents."""
    counts = count_entries(build)
    build.files.put(holders=csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape))
    weights = documents.weigh(counts, build.shares * build.usable)
    del counts
    positions = documents.place(weights, [documents.by_words(weights), term_view])
    del weights
    build.files.put(positions=positions.astype(np.float16))
    build.files.put(steps=documents.join(positions))


def count_entries(build: Build) -> Matrix:
    """Return the vocabulary by the independent documents: how often `search` finds each entry in each."""
    # A copy of the build has its own maps of the index's files, which end with this call.
    counts = Build(build.files.path, build.settings).index.count(build.vocabulary.to_list())
    return counts[:, build.independent]
