"""What a column's name says about it."""

import re

from ...core.ids import ID_WORDS, last_word


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each set holds the last word of a name.
_CLASS_WORDS = _words("label labels class classes target category cluster digit prediction pred species outcome")
# These name no feature if they are whole numbers. With fractions they are measured, as `heat_index` is.
_COUNTER_WORDS = ID_WORDS | _words("idx index row rowid unnamed group fold split code zip zipcode postcode isbn")
_TEXT_WORDS = _words("name text word token title sentence file filename path")
_EMBEDDING_WORDS = _words("embedding embeddings emb embs embed embeds vector vectors vec vecs")
_TOKEN_WORDS = _words("ids mask tokens offsets")
_QUANTITY_WORDS = _words(
    "price cost income salary revenue sales amount total count population area value budget volume views gdp size"
)
# What pandas, R, Spark, Polars and our own reader call the columns of a table that came without names.
DEFAULT_STEMS = _words("# column_# column# col# col_# V# X# _c#")
_FEATURE_STEM = re.compile(r"(?i)(dim|feature|feat|f|x|v|d|z|pc|pca|component|latent)[_ ]?#")


def stem_of(name: str) -> str:
    """What the names of a numbered series share: `dim#` for `dim12`."""
    return re.sub("[0-9]+", "#", name)


def is_vector_stem(stem: str) -> bool:
    """Whether a series is named as the parts of one vector, or has no names of its own."""
    return stem in DEFAULT_STEMS or is_embedding_name(stem) or bool(_FEATURE_STEM.fullmatch(stem))


def is_class_name(name: str) -> bool:
    return last_word(name) in _CLASS_WORDS


def is_counter_name(name: str) -> bool:
    return last_word(name) in _COUNTER_WORDS


def is_quantity_name(name: str) -> bool:
    return last_word(name) in _QUANTITY_WORDS


def is_tokens_name(name: str) -> bool:
    """A tokenizer's output, such as `input_ids` or `attention_mask`."""
    return last_word(name) in _TOKEN_WORDS


def is_embedding_name(name: str) -> bool:
    """`text_embedding` or `vec_2`, but not `embedding_model`."""
    return last_word(re.sub(r"(?i)[\W_]v[0-9]+$", "", name)) in _EMBEDDING_WORDS


def hints_at_vectors(name: str) -> bool:
    """Also `embedding_b64` and `features`, which may well be something else."""
    return bool(re.search("embed|vector|features$", name.lower())) or is_embedding_name(name)


def is_usual_name(cell: str) -> bool:
    """Whether a cell reads as a column's name. A label such as `class 3` or `a new id` does not."""
    is_usual = last_word(cell) in _CLASS_WORDS | _COUNTER_WORDS | _TEXT_WORDS | {"embedding"}
    return is_usual and cell.replace("_", "").isalpha() and cell.lower() not in ("zip", "outcome", "code")
