#!/bin/sh
# The script for `multi-gitter run`, which drops the changes of one that fails.
# Exit code 1 from `chartmod fix` means only that a finding has no proved fix.
chartmod fix "$@" || [ $? -eq 1 ]
