"""The published neural methods. They need the `neural` extra."""

from importlib.util import find_spec

from termweave.loaders.errors import InputError


def require() -> None:
    """Refuse to go on without PyTorch and Transformers."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            "The lstm, ulmfit, bert and roberta methods need PyTorch and Transformers. "
            "Install them with `pip install 'termweave[neural]'`, or train with --method auto."
        )
