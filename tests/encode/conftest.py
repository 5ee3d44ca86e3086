import pytest


@pytest.fixture(autouse=True)
def own_vectors(tmp_path, tmp_path_factory, monkeypatch):
    """Each test starts with no cached vectors. The models' receipts are shared, so each is looked up once."""
    receipts = tmp_path_factory.getbasetemp() / "receipts"
    receipts.mkdir(exist_ok=True)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "models").symlink_to(receipts)
    monkeypatch.setenv("PROJECTOR_EXPORT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "vectors"


@pytest.fixture
def messages(monkeypatch):
    from projector_export.core.progress import log

    said = []
    for level in ("info", "warning"):
        monkeypatch.setattr(log, level, lambda text, *values: said.append(text % values))
    return said
