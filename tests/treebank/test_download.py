"""Downloads, from a loopback server that fails on request."""

import functools
import hashlib
import http.server
import threading

import pytest

from tests.treebank.test_corpora import contents, laid_out, pack, treebank
from xccg.checksums import sha256
from xccg.errors import InputError
from xccg.treebank import craft, download, masc
from xccg.treebank.archives import unpack
from xccg.treebank.corpora import CORPORA, DOWNLOADS, prepare
from xccg.treebank.documents import Document, lay_out

BODY = b"( (S (NP-SBJ (PRP We)) (VP (VBP nap))))\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.body
        if fault == "drop":
            return
        if isinstance(fault, int):
            self.send_error(fault)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:4], "changed": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.faults, server.requests = BODY, [], []
        monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
        threading.Thread(target=functools.partial(server.serve_forever, 0.01)).start()
        yield server
        server.shutdown()


def remote(server, name):
    url = f"http://127.0.0.1:{server.server_port}/{name}"
    return download.Remote(url, hashlib.sha256(server.body).hexdigest())


@pytest.mark.parametrize("faults", [[], [503, "drop", 429], ["cut", "changed"]])
def test_a_file_comes_whole_through_faults(server, tmp_path, faults):
    server.faults += faults
    download.download([remote(server, "it%27s.mrg")], tmp_path)
    assert contents(tmp_path) == {"it's.mrg": BODY}
    assert server.requests == ["/it%27s.mrg"] * (len(faults) + 1)


@pytest.mark.parametrize("left", [b"", b"wrong", BODY, BODY * 2])
def test_what_was_left_is_checked(server, tmp_path, left):
    (tmp_path / "a").write_bytes(left)
    download.download([remote(server, "a")], tmp_path)
    assert contents(tmp_path) == {"a": BODY}
    assert bool(server.requests) == (left != BODY)


@pytest.mark.parametrize(
    ("fault", "cause"), [(404, "Not Found"), (500, "500"), ("changed", "SHA256")]
)
def test_a_failed_download_names_the_address_and_writes_nothing(server, tmp_path, fault, cause):
    server.faults += [fault] * 10
    with pytest.raises(InputError, match=f"/a.mrg: .*{cause}.*--from"):
        prepare(CORPORA["masc"]._replace(remotes=(remote(server, "a.mrg"),)), tmp_path / "out")
    assert (len(server.requests), list(tmp_path.iterdir())) == (6, [])


def test_an_archive_is_laid_out(server, tmp_path):
    server.body = pack(tmp_path / "a.tar.gz", treebank("en_ewt")).read_bytes()
    prepare(CORPORA["ud2ccg-en"]._replace(remotes=(remote(server, "a.tar.gz"),)), tmp_path / "out")
    assert contents(tmp_path / "out") == laid_out("en_ewt")


def test_a_second_run_fetches_only_what_the_first_did_not(server, tmp_path):
    remotes = tuple(remote(server, f"{split}.mrg") for split in ("train", "dev", "test"))
    documents = [Document(each.name[:-4], each.name, each.sha256) for each in remotes]
    own = functools.partial(lay_out, documents, masc.normalise)
    corpus = CORPORA["masc"]._replace(remotes=remotes, lay_out=own)
    server.faults += [None, "cut", *[403] * 5]
    with pytest.raises(InputError, match=r"dev\.mrg: .*run the command again"):
        prepare(corpus, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [DOWNLOADS]
    server.requests.clear()
    written = prepare(corpus, tmp_path)
    assert server.requests == ["/dev.mrg", "/test.mrg"]
    assert sorted(tmp_path.iterdir()) == sorted(written)
    assert "nap" in (tmp_path / "dev.auto").read_text()


def test_each_document_has_a_raw_address_at_its_commit():
    addresses = {each.name: each.url for each in masc.FILES + craft.FILES}
    assert len(addresses) == 357 + 97
    host = "https://raw.githubusercontent.com"
    assert addresses["VOL15_3.mrg"] == (
        f"{host}/oanc/masc/7a718b01af317f7ed8e330b0edd8db30c162da24"
        "/1/original-annotations/Penn_Treebank/VOL15_3.mrg"
    )
    assert addresses["110CYL067.mrg"] == (
        f"{host}/oanc/masc/bd0d4ed769f42ef11a7493af7f3666d829139e5e"
        "/masc/annotations/Penn_Treebank/MASC1/110CYL067.mrg"
    )
    assert addresses["11532192.tree"] == (
        f"{host}/UCDenver-ccp/CRAFT/2abe82b8bb8089448b84937d5f61d8c218011322"
        "/structural-annotation/treebank/penn/11532192.tree"
    )


@pytest.mark.parametrize("name", ["masc", "craft"])
def test_the_pinned_checksums_are_those_of_the_published_files(shared, tmp_path, name):
    [archive] = (shared / name).glob("*.tar.xz")
    unpack(archive, tmp_path, CORPORA[name].suffix)
    found = {path.name: sha256(path) for path in tmp_path.rglob("*") if path.is_file()}
    assert found == {each.name: each.sha256 for each in CORPORA[name].remotes}
