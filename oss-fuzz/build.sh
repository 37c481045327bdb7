#!/bin/sh
# Copyright 2026 The tlafuzz authors
#
# Licensed under the Apache License, Version 2.0, or at your choice the MIT license.
# The former is at http://www.apache.org/licenses/LICENSE-2.0

exec "$SRC/tlafuzz/scripts/oss-fuzz-build"
