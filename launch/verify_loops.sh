#!/usr/bin/env bash
# Lets the CPU loops run again after an edit, provided that they still parse as JAX does.
set -euo pipefail
cd "$(dirname "$0")/.."
./run pytest tests/cpu/test_agreement.py
./run python -m xccg.cpu.verified
