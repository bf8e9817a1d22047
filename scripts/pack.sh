#!/usr/bin/env bash
# Packs this folder for a release, with the binaries that the workflow has put in it.
set -euo pipefail

# npm checks the package's provenance against this field.
npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
npm pack --ignore-scripts
