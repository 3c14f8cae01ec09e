"""The version of this source, which an editable install's metadata may lag behind."""

VERSION = "0.2.0"
