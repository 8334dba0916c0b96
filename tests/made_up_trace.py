"""Makes rocprofv3 folders. The "GPU" that runs them is the simulator with slower memory."""
import csv
import json
import re

from black_box import BlackBoxTest
from launched_kernel import ARGUMENTS, kernel, repeated

STEP = "global_load_dword v2, v1, s[4:5]\nv_add_u32 v1, 4096, v1\ns_waitcnt vmcnt(0)\n" \
       "v_add_f32 v3, v2, v3\nv_add_f32 v4, v2, v4\ns_barrier"
KERNEL = kernel(f"{ARGUMENTS}v_lshlrev_b32 v1, 2, v0\n{repeated(STEP)}", threads=128)
SLOW = {"vmem_default_latency": 1500}
WAVE = "se0_sm0_sl0_wv0.json"


class TraceMaker(BlackBoxTest):
    def trace(self, name="run", engines=(0, 2), packed=False):
        """Two workgroups of two waves each, the second launched 200 cycles after the first."""
        self.object = self.assemble("k", "gfx942", KERNEL)
        listed = re.findall(r"^\t(.*?)\s*// ([0-9A-F]+):", self.call("llvm-objdump-22", "-d", self.object), re.M)
        lines = [n for n, text in enumerate(KERNEL.split("\n"), 1) if re.match(r"\s*(s|v|global)_", text)]
        code = [["; k", 0, 0, "", 7, int(listed[0][1], 16), 0, 0, 0, 0]]
        code += [[text, 0, n, f"k.hip:{n}", 7, int(address, 16), 0, 0, 0, 0] for n, (text, address) in enumerate(listed[:len(lines)], 1)]
        path = lines[:4] + lines[4:-1] * 12 + lines[-1:]
        starts = [1000, 1004, 1200, 1204]
        self.write("replay.csv", "wave,simd,start_cycle,line\n" + "".join(
            f"{wave},{wave},{start + 40},{line}\n" for wave, start in enumerate(starts) for line in path))
        self.run_tool(0, "simulate", "k.s", "--replay=replay.csv", "--issue-log=log.csv", "--workgroup-size=128",
                      "--model", self.write("slow.json", json.dumps({"parameters": SLOW})))
        log = list(csv.DictReader((self.folder / "log.csv").read_text().splitlines()))
        folder = self.folder / name / "ui_output_agent_1_dispatch_2"
        folder.mkdir(parents=True)
        files, events = {}, []
        for wave, begin in enumerate(starts):
            records, ended = [], begin + 40
            for row in (row for row in log if int(row["wave"]) == wave):
                index, stall = lines.index(int(row["line"])) + 1, int(row["issue_cycle"]) - ended
                is_wait = code[index][0].startswith(("s_waitcnt", "s_barrier"))
                records.append([ended, 9, stall + 4, stall + 4, index] if is_wait else [ended, 2, stall, stall + 4, index])
                ended += stall + 4
            self.end = max(ended, getattr(self, "end", 0))
            events += [[begin, 3, wave, 0, 1, 0], [ended, 3, wave, 0, 0, 0]]
            for engine in engines:
                file = f"se{engine}_sm{wave}_sl0_wv0.json"
                files.setdefault(str(engine), {})[str(wave)] = {"0": {"0": [file, begin, ended]}}
                (folder / file).write_text(json.dumps({"num_insts": len(records), "num_stitched": len(records), "wave": {
                    "cu": 3, "simd": wave, "slot": 0, "begin": begin, "end": ended, "instructions": records}}))
        events.sort()
        if packed:
            events = [time >> 3 << 23 | unit << 19 | starts << 18 | slot << 14 | simd << 12 for time, unit, simd, slot, starts, _ in events]
        clock = {f"SE{engine}": [[0, 5000], [18000, 6000]] for engine in engines} | {"metadata": {"frequency": 100_000_000}}
        for file, content in (("code", {"code": code}), ("filenames", {"gfxip": 9, "wave_filenames": files}),
                              ("occupancy", {str(engine): events for engine in engines}), ("realtime", clock)):
            (folder / f"{file}.json").write_text(json.dumps(content))
        return folder
