"""Turns texts into the vectors of a pretrained model. Nothing heavy is imported until a model is opened."""

from ssac.encoding.pretrained.errors import TextModelUnavailable
from ssac.encoding.pretrained.model import TextModel
from ssac.encoding.pretrained.names import DEFAULT, WORDS, open_text_model

__all__ = ["DEFAULT", "WORDS", "TextModel", "TextModelUnavailable", "open_text_model"]
