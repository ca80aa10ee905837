"""The choices of an expansion."""

from dataclasses import dataclass
from typing import Literal, get_args

from termweave.service.storage.settings import require_at_least, require_choice

Model = Literal["auto", "1", "2", "3", "4"]
Width = Literal["narrow", "medium", "wide"]
Among = Literal["found", "beyond"]
Order = Literal["doubtful", "likely", "audit"]
Target = Literal["lucene", "elasticsearch", "yara", "csv", "list"]
DEFAULT_FIELD = "text"
"""The field that exported Lucene and Elasticsearch queries search."""
Grouping = Literal["document", "source", "author"]
Similarity = Literal["cosine", "probability"]


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The counts of the published models 1 to 4."""

    centres: int = 20
    """The size of X: the most central terms."""
    tfidf_terms: int = 20
    """Model 1 pairs X with this many of the top terms by TF-IDF."""
    neighbours: int = 10
    depth: int = 2
    """How many times model 4 takes neighbours."""
    similarity: Similarity = "cosine"

    def __post_init__(self) -> None:
        require_choice("similarity", self.similarity, get_args(Similarity))
        for name in ("centres", "tfidf_terms", "neighbours", "depth"):
            require_at_least(name, getattr(self, name), 1)
