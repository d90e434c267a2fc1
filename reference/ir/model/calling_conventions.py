"""Calling conventions. The model holds the number; one without a keyword prints as `ccN`."""

from dataclasses import dataclass
from typing import Final

from llconform.reference.ir.model.versions import ALWAYS, Versions, since, until

C_CALLING_CONVENTION: Final = 0


@dataclass(frozen=True, slots=True)
class CallingConvention:
    keyword: str
    number: int
    versions: Versions = ALWAYS


CALLING_CONVENTIONS: Final = {
    convention.keyword: convention
    for convention in (
        CallingConvention("ccc", 0),
        CallingConvention("fastcc", 8),
        CallingConvention("coldcc", 9),
        CallingConvention("ghccc", 10),
        CallingConvention("webkit_jscc", 12, until(17)),
        CallingConvention("anyregcc", 13),
        CallingConvention("preserve_mostcc", 14),
        CallingConvention("preserve_allcc", 15),
        CallingConvention("swiftcc", 16),
        CallingConvention("cxx_fast_tlscc", 17),
        CallingConvention("tailcc", 18),
        CallingConvention("cfguard_checkcc", 19),
        CallingConvention("swifttailcc", 20),
        CallingConvention("preserve_nonecc", 21, since(19)),
        CallingConvention("x86_stdcallcc", 64),
        CallingConvention("x86_fastcallcc", 65),
        CallingConvention("arm_apcscc", 66),
        CallingConvention("arm_aapcscc", 67),
        CallingConvention("arm_aapcs_vfpcc", 68),
        CallingConvention("msp430_intrcc", 69),
        CallingConvention("x86_thiscallcc", 70),
        CallingConvention("ptx_kernel", 71),
        CallingConvention("ptx_device", 72),
        CallingConvention("spir_func", 75),
        CallingConvention("spir_kernel", 76),
        CallingConvention("intel_ocl_bicc", 77),
        CallingConvention("x86_64_sysvcc", 78),
        CallingConvention("win64cc", 79),
        CallingConvention("x86_vectorcallcc", 80),
        CallingConvention("hhvmcc", 81),
        CallingConvention("hhvm_ccc", 82),
        CallingConvention("x86_intrcc", 83),
        CallingConvention("avr_intrcc", 84),
        CallingConvention("avr_signalcc", 85),
        CallingConvention("amdgpu_vs", 87),
        CallingConvention("amdgpu_gs", 88),
        CallingConvention("amdgpu_ps", 89),
        CallingConvention("amdgpu_cs", 90),
        CallingConvention("amdgpu_kernel", 91),
        CallingConvention("x86_regcallcc", 92),
        CallingConvention("amdgpu_hs", 93),
        CallingConvention("amdgpu_ls", 95),
        CallingConvention("amdgpu_es", 96),
        CallingConvention("aarch64_vector_pcs", 97),
        CallingConvention("aarch64_sve_vector_pcs", 98),
        CallingConvention("amdgpu_gfx", 100),
        CallingConvention("aarch64_sme_preservemost_from_x0", 102, since(16)),
        CallingConvention("aarch64_sme_preservemost_from_x2", 103, since(16)),
        CallingConvention("amdgpu_cs_chain", 104, since(17)),
        CallingConvention("amdgpu_cs_chain_preserve", 105, since(17)),
        CallingConvention("m68k_rtdcc", 106, since(18)),
        CallingConvention("graalcc", 107, since(18)),
        CallingConvention("riscv_vector_cc", 110, since(19)),
        CallingConvention("aarch64_sme_preservemost_from_x1", 111, since(19)),
        *(CallingConvention(f"riscv_vls_cc({32 << n})", 112 + n, since(21)) for n in range(12)),
        CallingConvention("amdgpu_gfx_whole_wave", 124, since(22)),
        CallingConvention("cheriot_compartmentcallcc", 125, since(22)),
        CallingConvention("cheriot_compartmentcalleecc", 126, since(22)),
        CallingConvention("cheriot_librarycallcc", 127, since(22)),
    )
}
