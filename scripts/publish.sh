#!/usr/bin/env bash
# The release workflow's last step: publishes the tarball of pack.sh, as npm's trusted publisher.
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

tag=latest
if [[ $version == *-* ]]; then tag=next; fi
if ! npm publish "./$name-$version.tgz" --access public --tag "$tag"; then
  echo "npm must trust this workflow and allow it to publish, and a first release is made by hand: see docs/releasing.md." >&2
  exit 1
fi
