#!/bin/sh
# Keeps a folder of Markdown up to date with a site. docs/nightly.md explains it, and has the line for cron.
# Usage: nightly.sh URL FOLDER
set -e
mkdir -p "$2"
cd "$2"

# This downloads only what has changed. If it has to give up, it exits with 3, and the next night goes on from there.
ripplecrawl crawl "$1" --out crawl --refresh --max-duration 4h

# This writes only the files that differ, and deletes those of pages that are known to be gone.
ripplecrawl export crawl --format markdown --to notes --sync
