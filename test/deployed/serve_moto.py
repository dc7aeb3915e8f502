"""Serves moto on a free loopback port, and prints the port. It ends when its standard input closes."""

import copy
import logging
import os
import sys
import warnings
from threading import Lock

from moto.awslambda.models import LambdaBackend
from moto.core.config import default_user_config
from moto.dynamodb.responses import DynamoHandler
from moto.events.models import Rule
from moto.server import ThreadedMotoServer
from moto.sqs.models import sqs_backends
from moto.stepfunctions import models as step_functions
from moto.stepfunctions.parser.models import stepfunctions_parser_backends


def run_deployed_state_machines() -> None:
    default_user_config["stepfunctions"] = {"execute_state_machine": True}
    # CloudFormation would put them in the backend that only keeps definitions.
    step_functions.stepfunctions_backends = stepfunctions_parser_backends
    # Each start clones the machine, and the locks of its past executions cannot be cloned.
    step_functions.StateMachine.__deepcopy__ = lambda machine, _memo: copy.copy(machine)


def leave_queues_to_the_lambda_host() -> None:
    """moto would hand each message to a Docker container, and so take it from the host's poller."""
    create = LambdaBackend.create_event_source_mapping

    def create_detached(backend: LambdaBackend, spec: dict) -> object:
        mapping = create(backend, spec)
        for queue in sqs_backends[backend.account_id][backend.region_name].queues.values():
            queue.lambda_event_source_mappings.clear()
        return mapping

    LambdaBackend.create_event_source_mapping = create_detached


def make_conditional_writes_atomic() -> None:
    """Two threads could otherwise both pass one condition."""
    turnstile = Lock()
    answer = DynamoHandler.call_action

    def answer_alone(handler: DynamoHandler) -> object:
        with turnstile:
            return answer(handler)

    DynamoHandler.call_action = answer_alone


def keep_events_from_scheduled_rules() -> None:
    """A rule with no pattern would match every event."""
    send = Rule.send_to_targets

    def send_unless_scheduled(rule: Rule, *args: object, **kwargs: object) -> None:
        if not rule.scheduled_expression:
            send(rule, *args, **kwargs)

    Rule.send_to_targets = send_unless_scheduled


run_deployed_state_machines()
leave_queues_to_the_lambda_host()
make_conditional_writes_atomic()
keep_events_from_scheduled_rules()
# docs/testing-aws.md lists what moto skips, of which it would warn again and again.
logging.disable(logging.WARNING)
# It also logs each IsPresent that is false as an error.
logging.getLogger("moto.stepfunctions").setLevel(logging.CRITICAL)
warnings.simplefilter("ignore")

server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
sys.stdin.read()
# Executions that still run would keep the process alive.
os._exit(0)
