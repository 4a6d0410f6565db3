# The twin of ../table4/traces.yaml. Models this small cannot teach, so the teachers are scripted.
out: runs/small/traces
reasoning: {sample: 160}
refined: "python:examples/teachers.py:reflecting"
curious: "python:examples/teachers.py:questioning"
