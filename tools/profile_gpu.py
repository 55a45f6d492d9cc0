#!/usr/bin/env python3
from pixtrack_tools.cli import run_tool
from pixtrack_tools.profiling import main

run_tool(main)
