"""All that is taken from a RUN line: passes in the old spelling, and options that tune them."""

import re
from typing import Final

from llconform.cases.transforms.pipeline_syntax import bare_name, passes_of

_SAME_NAME: Final = """
    adce aggressive-instcombine alignment-from-assumptions always-inline argpromotion
    assume-builder assume-simplify atomic-expand attributor attributor-cgscc bdce break-crit-edges
    called-value-propagation callsite-splitting canon-freeze chr consthoist constmerge
    constraint-elimination correlated-propagation dce deadargelim dfa-jump-threading div-rem-pairs
    dse early-cse elim-avail-extern expand-reductions fix-irreducible float2int function-attrs
    globaldce globalopt globalsplit guard-widening gvn gvn-hoist gvn-sink hotcoldsplit
    indirectbr-expand indvars infer-address-spaces inferattrs inject-tli-mappings inline instcombine
    instnamer instsimplify interleaved-access interleaved-load-combine ipsccp irce iroutliner
    jump-threading lcssa libcalls-shrinkwrap load-store-vectorizer loop-data-prefetch loop-deletion
    loop-distribute loop-extract loop-flatten loop-fusion loop-idiom loop-instsimplify
    loop-interchange loop-load-elim loop-predication loop-reduce loop-reroll loop-rotate
    loop-simplify loop-simplifycfg loop-sink loop-unroll loop-unroll-and-jam loop-vectorize
    loop-versioning loop-versioning-licm lower-constant-intrinsics lower-expect
    lower-guard-intrinsic lower-matrix-intrinsics lower-widenable-condition lowerswitch
    make-guards-explicit mem2reg memcpyopt mergefunc mergeicmps mergereturn mldst-motion
    nary-reassociate newgvn partial-inliner partially-inline-libcalls reassociate reg2mem
    rpo-function-attrs scalarize-masked-mem-intrin scalarizer sccp separate-const-offset-from-gep
    simple-loop-unswitch simplifycfg sink slp-vectorizer slsr speculative-execution sroa
    strip-dead-prototypes structurizecfg tailcallelim unify-loop-exits unreachableblockelim
    vector-combine
"""

#: For each flag of the old pass manager, what does the same in a pipeline.
OLD_PASSES: Final = {name: name for name in _SAME_NAME.split()} | {
    "codegenprepare": "require<profile-summary>,function(codegenprepare)",
    "constprop": "instsimplify",
    "die": "dce",
    "early-cse-memssa": "early-cse<memssa>",
    "expandmemcmp": "expand-memcmp",
    "flattencfg": "flatten-cfg",
    "function-specialization": "ipsccp",
    "functionattrs": "function-attrs",
    "ipconstprop": "ipsccp",
    "licm": "function(loop-mssa(licm))",
    "loop-unswitch": "function(loop-mssa(simple-loop-unswitch<nontrivial>))",
    "prune-eh": "cgscc(function-attrs,function(simplifycfg))",
    "type-promotion": "typepromotion",
}

#: The old name, the new one, and the first version that has the new one.
_RENAMED: Final = (
    ("instcombine", "instcombine<no-verify-fixpoint>", 18),
    ("flattencfg", "flatten-cfg", 19),
    ("loweratomic", "lower-atomic", 19),
    ("lowerinvoke", "lower-invoke", 19),
    ("require<targetir>", "require<target-ir>", 19),
    ("lowerswitch", "lower-switch", 19),
)


def spellings(version: int) -> dict[str, str]:
    """What to write in that version for a pass as other versions name it."""
    return dict((old, new) if version >= since else (new, old) for old, new, since in _RENAMED)


#: Passes that a file must not be able to start: they print, open viewers, or read or write files.
USES_FILES: Final = re.compile(
    r"print.*|dot-.*|view-.*|.*-eval|.*debugify|lint|helloworld|instcount|kernel-info"
    r"|insert-gcov-profiling|sample-profile|pgo-instr-use|memprof-use|function-import"
    r"|extract-blocks|rewrite-symbols|ctx-prof-.*|inliner-ml-advisor-release"
)

#: Passes whose job is to change what a module does, or that assume what it does not say.
_NO_REFINEMENTS: Final = re.compile(
    r"[a-z]*san(-module)?|sancov-module|sanmd-module|memprof.*|.*instr-gen|instrprof|instrorderfile"
    r"|.*-instrument(er)?|pseudo-probe.*|bounds-checking|poison-checking|kcfi|cfguard|cross-dso-cfi"
    r"|safe-stack|stack-protector|lowertypetests|wholeprogramdevirt|internalize|metarenamer"
    r"|forceattrs|lower-?invoke|lower-emutls|lower-ifunc|lower-global-dtors|expand-variadics"
    r"|rewrite-statepoints-for-gc|place-safepoints|coro-.*|objc-arc.*|openmp-opt.*|.*-eh-prepare"
    r"|hardware-loops|name-anon-globals|strip|strip-nondebug"
)


def non_refining_pass(pipeline: str) -> str | None:
    return next(filter(_NO_REFINEMENTS.fullmatch, map(bare_name, passes_of(pipeline))), None)


_TUNING: Final = """
    mcpu mattr
    adce-remove-loops addr-sink-new-phis addr-sink-new-select addr-sink-using-gep
    allow-unroll-and-jam attributor-annotate-decl-cs attributor-max-iterations bonus-inst-threshold
    cache-line-size callsite-splitting-duplication-threshold consthoist-gep
    disable-complex-addr-modes disable-loop-idiom-all disable-loop-idiom-memcpy
    disable-loop-idiom-memset dse-memoryssa-scanlimit dse-optimize-memoryssa
    enable-dse-partial-overwrite-tracking enable-dse-partial-store-merging
    enable-epilogue-vectorization enable-gvn-hoist enable-gvn-memdep enable-gvn-sink
    enable-if-conversion enable-interleaved-mem-accesses enable-knowledge-retention enable-load-pre
    enable-loop-distribute enable-loop-flatten enable-loop-simplifycfg-term-folding
    enable-loopinterchange enable-masked-interleaved-mem-accesses enable-mem-access-versioning
    enable-noalias-to-md-conversion enable-nontrivial-unswitch enable-phi-of-ops enable-pre
    enable-split-backedge-in-load-pre enable-unroll-and-jam enable-unswitch-cost-multiplier
    enable-vplan-native-path epilogue-vectorization-force-VF force-ordered-reductions
    force-specialization force-tail-folding-style force-target-instruction-cost
    force-target-max-vector-interleave force-target-supports-scalable-vectors
    force-vector-interleave force-vector-width forward-switch-cond hints-allow-reordering
    hoist-common-insts hot-callsite-threshold hotcoldsplit-threshold indvars-predicate-loops
    indvars-widen-indvars inline-cold-callsite-threshold inline-threshold inlinehint-threshold
    ir-outlining-no-cost irce-skip-profitability-checks jump-threading-threshold keep-loops
    licm-control-flow-hoisting loop-flatten-cost-threshold loop-flatten-widen-iv
    loop-interchange-threshold loop-predication-enable-iv-truncation loop-rotate-multi
    lsr-complexity-limit lsr-insns-cost matrix-default-layout max-num-inline-blocks
    memcmp-num-loads-per-block memdep-block-scan-limit partial-inlining-extra-penalty
    phi-node-folding-threshold prefer-inloop-reductions prefer-predicate-over-epilogue
    prefer-predicated-reduction-select replexitval riscv-v-vector-bits-max riscv-v-vector-bits-min
    rotation-max-header-size runtime-memory-check-threshold scalable-vectorization
    scev-cheap-expansion-budget simplifycfg-max-small-block-size simplifycfg-merge-cond-stores
    simplifycfg-merge-cond-stores-aggressively simplifycfg-require-and-preserve-domtree
    sink-common-insts skip-partial-inlining-cost-analysis slp-max-reg-size slp-max-vf
    slp-min-reg-size slp-min-tree-size slp-recursion-max-depth slp-revec slp-schedule-budget
    slp-threshold slp-vectorize-hor slp-vectorize-hor-store slp-vectorize-non-power-of-2
    switch-range-to-icmp switch-to-lookup tail-predication two-entry-phi-node-folding-threshold
    unroll-allow-partial unroll-and-jam-count unroll-count unroll-force-peel-count
    unroll-full-max-count unroll-max-iteration-count-to-analyze unroll-max-percent-threshold-boost
    unroll-max-upperbound unroll-partial-threshold unroll-peel-count unroll-peel-max-count
    unroll-remainder unroll-runtime unroll-runtime-epilog unroll-runtime-multi-exit
    unroll-threshold unswitch-threshold vector-combine-max-scan-instrs
    vectorize-memory-check-threshold vectorizer-maximize-bandwidth vectorizer-min-trip-count
"""
#: None of these names a file, or lets a pass assume what the module does not say.
TUNING: Final = frozenset(_TUNING.split())
#: Without it, a forced vector width lets the vectoriser reorder float arithmetic.
IN_ORDER: Final = "-hints-allow-reordering=false"
