#!/usr/bin/env bash
# The release workflow's last step: publishes this folder, with the binaries that are in it.
set -euo pipefail

name=$(node --print 'require("./package.json").name')
version=$(node --print 'require("./package.json").version')

if [[ $GITHUB_REF_NAME != "v$version" ]]; then
  echo "The tag $GITHUB_REF_NAME does not match version $version in package.json." >&2
  exit 1
fi
if [[ $(npm view "$name@$version" version 2>/dev/null) == "$version" ]]; then
  echo "$name $version is already published."
  exit 0
fi

# Without a token, npm uses trusted publishing.
if [[ -n ${NPM_TOKEN:-} ]]; then
  registry=$(npm config get registry)
  npm config set "${registry#*:}:_authToken" "$NPM_TOKEN"
fi
# npm checks the package's provenance against this field.
npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"

tag=latest
if [[ $version == *-* ]]; then tag=next; fi
npm publish --ignore-scripts --access public --tag "$tag"
