#!/usr/bin/env python3
from pixtrack_tools.bench import main
from pixtrack_tools.cli import run_tool

run_tool(main)
