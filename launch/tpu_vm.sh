#!/bin/bash
# A template for one training run over the hosts of a Cloud TPU slice. Untried on a real TPU.
#
#   launch/tpu_vm.sh NAME ZONE --train FILE --dev FILE --workdir DIR [--config FILE]
#
# Every host must have the checkout at $XCCG_DIR and xccg[tpu] installed for $PYTHON, and the data
# under one path. The work directory may be gs://..., with xccg[gcs]. Run it again to resume.

set -euo pipefail
if (($# < 3)); then
  echo "usage: $0 NAME ZONE --train FILE --dev FILE --workdir DIR [--config FILE]" >&2
  exit 2
fi
name=$1 zone=$2
shift 2
program=${XCCG:+$XCCG train}
program=${program:-${PYTHON:-python3} ${XCCG_DIR:-xccg}/launch/train.py}
gcloud compute tpus tpu-vm ssh "$name" --zone="$zone" --worker=all \
  --command="XCCG_CLUSTER=tpu $program $(printf '%q ' "$@")"
