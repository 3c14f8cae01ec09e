"""Fetching files with pinned checksums."""

import logging
import urllib.parse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from xccg.errors import InputError

_RETRIES = 5


class Remote(NamedTuple):
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return urllib.parse.unquote(self.url.rpartition("/")[2])


def on_github(repository: str, commit: str, path: str, checksum: str) -> Remote:
    address = f"https://raw.githubusercontent.com/{repository}/{commit}/{urllib.parse.quote(path)}"
    return Remote(address, checksum)


def download(remotes: Sequence[Remote], folder: Path) -> list[Path]:
    """Saves each file in `folder` under its name. What an earlier call left there is used."""
    import pooch  # Not above, so that the other commands start quickly.

    pooch.get_logger().setLevel(logging.WARNING)  # It would print a line for each file.
    registry, urls = {r.name: r.sha256 for r in remotes}, {r.name: r.url for r in remotes}
    files = pooch.Pooch(folder, "", registry, urls, retry_if_failed=_RETRIES)
    for remote in tqdm(remotes, unit="file", disable=None):
        try:
            files.fetch(remote.name)
        except (OSError, ValueError) as error:  # The latter is for a wrong checksum.
            advice = "run the command again to go on, or use --from with a local copy"
            raise InputError(remote.url, f"cannot be downloaded: {error}; {advice}") from error
    return [folder / remote.name for remote in remotes]
