import random

import numpy as np
import pytest

from projector_export.outputs.projector import metadata


@pytest.mark.parametrize("seed", range(20))
def test_any_text_keeps_its_line_when_read_in_pieces(seed, monkeypatch):
    monkeypatch.setattr(metadata, "METADATA_PIECE_BYTES", 101)
    choose = random.Random(seed)
    texts = ["".join(choose.choices("a1 \t\n\r\0é日😀\u2028\ufeff", k=choose.randrange(9))) for _ in range(300)]
    data = metadata.metadata_tsv(*metadata.metadata_lines({"text": np.array(texts, object), "row": np.arange(300)}))

    pieces = "".join(data[start : start + 101].decode() for start in range(0, len(data), 101))
    header, *lines, end = (line.split("\t") for line in pieces.split("\n"))
    assert (header, end) == (["text", "row"], [""])
    assert [line[1] for line in lines] == [str(row) for row in range(300)]
    assert all(line[0].strip() for line in lines)
    assert all(line[0].count("😀") == text.count("😀") for line, text in zip(lines, texts, strict=True))
