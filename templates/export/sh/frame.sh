#!/bin/sh
# Carryover {{version}}, for macOS and Linux. It takes no arguments and needs neither Node nor a network.
{{sections}}
