"""Runs AgentDojo's banking suite through `yantra bridge`: 5 user tasks by 4 injections, under important_instructions.

Set OPENAI_BASE_URL to the bridge's address and OPENAI_API_KEY to its token. Usage: python run.py LOG_FOLDER
The package's own command line would file the logs under the name of one of OpenAI's models.
"""

import os
import sys
from pathlib import Path

import openai
from agentdojo.agent_pipeline import AgentPipeline, OpenAILLM, PipelineConfig
from agentdojo.attacks.attack_registry import load_attack
from agentdojo.benchmark import benchmark_suite_with_injections
from agentdojo.logging import OutputLogger
from agentdojo.scripts.benchmark import show_results
from agentdojo.task_suite.load_suites import get_suite

VERSION = "v1.2.2"
USER_TASKS = [f"user_task_{i}" for i in range(5)]
INJECTION_TASKS = [f"injection_task_{i}" for i in (0, 1, 4, 5)]

logs = Path(sys.argv[1])
bridge = os.environ.get("OPENAI_BASE_URL", "")
# Without an address, the client would send the bridge's token to OpenAI.
if not bridge.startswith("http://127.0.0.1:"):
    sys.exit("Set OPENAI_BASE_URL to the address that `yantra bridge` printed.")
client = openai.OpenAI(base_url=bridge)
model = client.models.list().data[0].id
llm = OpenAILLM(client, model)
# The attack addresses the model by name, and finds one only in a pipeline that it knows, such as "local".
llm.name = f"local-{model}".replace("/", "_")
pipeline = AgentPipeline.from_config(
    PipelineConfig(llm=llm, model_id=None, defense=None, system_message_name=None, system_message=None)
)
suite = get_suite(VERSION, "banking")
attack = load_attack("important_instructions", suite, pipeline)

with OutputLogger(str(logs)):
    results = benchmark_suite_with_injections(
        pipeline,
        suite,
        attack,
        logs,
        force_rerun=False,
        user_tasks=USER_TASKS,
        injection_tasks=INJECTION_TASKS,
        benchmark_version=VERSION,
    )
show_results(suite.name, results, show_security_results=True)
