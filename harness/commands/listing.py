"""`llconform list`"""

from llconform.adapters.launch import named_adapters
from llconform.adapters.llvm.installs import installed
from llconform.cases.vocabularies import vocabulary
from llconform.commands import options
from llconform.settings import chosen_suites
from llconform.suites.catalogue import requirements_of


def listing(suite: options.Suites = None) -> None:
    """List suites, requirements and implementations.

    Each suite's operations, features and limits are the names that an adapter may declare.
    """
    for name in chosen_suites(suite):
        words = vocabulary(name)
        print(f"{name}: {words.summary}")
        for operation in words.operations:
            print(f"  operation {operation.name}: {operation.summary}")
        for kind, table in (("feature", words.features), ("limit", words.limits)):
            for entry, meaning in table.items():
                print(f"  {kind} {name}.{entry}: {meaning}")
        for requirement in requirements_of([name]):
            print(f"  {requirement.level} requirement {requirement.id}: {requirement.statement}")
        print()
    at_hand = ["reference", *(install.spec for install in installed()), *named_adapters()]
    print(f"implementations: {', '.join(at_hand)}")
