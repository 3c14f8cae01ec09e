"""A folder in place of Google Cloud Storage, behind the interface that `etils.epath` uses."""

import fsspec
from etils.epath import backend
from fsspec.implementations.local import LocalFileSystem


def install(folder):
    class Bucket(LocalFileSystem):
        cachable = False

        @classmethod
        def _strip_protocol(cls, path):
            return str(path).replace("gs://", f"{folder}/")

        def mv(self, *arguments, **options):
            raise OSError("a bucket cannot rename")

    fsspec.register_implementation("gcs", Bucket, clobber=True)
    backend.fsspec_backend._get_filesystem.cache_clear()
