import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import tlafuzz.rewrite.Archive;
import tlafuzz.rewrite.Hierarchy;
import tlc2.planted.Switch;

/**
 * Writes a copy of TLC with a random sample of faults, each behind a {@link Switch}, and beside it a list of them.
 *
 * <p>Arguments: the class path, the jar to write, the number of faults, and the packages to draw from. Fault N asks
 * the class {@code tlc2.planted.FaultN}, so that class's coverage tells which inputs reach it.
 */
public final class PlantSample {
    private static final long SEED = 1;
    private static final MethodTypeDesc TEST = MethodTypeDesc.of(ConstantDescs.CD_boolean);

    /** A negated branch, two ways to be off by one, and a dropped call. */
    private static final List<Mutation> MUTATIONS =
            List.of(Mutation.NEGATE, Mutation.BOUNDARY, Mutation.INCREMENT, Mutation.DROP_CALL);

    /** The instruction is counted from the start of the method. */
    private record Site(String file, String method, int instruction, int line, Mutation mutation, String what) {}

    private PlantSample() {}

    public static void main(String[] args) throws IOException {
        SortedMap<String, byte[]> entries = Archive.read(args[0]);
        ClassFile files = Hierarchy.classFileFor(new TreeMap<>(entries));
        List<String> packages = List.of(args).subList(3, args.length);
        List<Site> sites = new ArrayList<>();
        entries.forEach((file, bytes) -> {
            if (file.endsWith(".class") && packages.stream().anyMatch(file.replace('/', '.')::startsWith)) {
                files.parse(bytes).methods().forEach(method -> collect(file, method, sites));
            }
        });
        Collections.shuffle(sites, new Random(SEED));
        List<Site> sample = sites.subList(0, Integer.parseInt(args[2]));
        for (String file : sample.stream().map(Site::file).distinct().toList()) {
            entries.put(file, planted(files, files.parse(entries.get(file)), file, sample));
        }
        for (int fault = 0; fault < sample.size(); fault++) {
            entries.put("tlc2/planted/Fault" + fault + ".class", gate(files, fault));
        }
        try (InputStream in = Switch.class.getResourceAsStream("Switch.class")) {
            entries.put("tlc2/planted/Switch.class", in.readAllBytes());
        }
        Archive.write(entries, Path.of(args[1]));
        var lines = sample.stream().map(site -> "%s:%d %s: %s %s".formatted(site.file.replace(".class", ""), site.line,
                site.method.substring(0, site.method.indexOf('(')), site.mutation, site.what));
        Files.write(Path.of(args[1]).resolveSibling("faults.txt"), lines.toList());
    }

    private static void collect(String file, MethodModel method, List<Site> sites) {
        int place = 0;
        int line = 0;
        for (CodeElement element : method.code().map(code -> code.elementList()).orElse(List.of())) {
            if (element instanceof LineNumber number) {
                line = number.line();
            } else if (element instanceof Instruction instruction) {
                String what = instruction instanceof InvokeInstruction call
                        ? call.name().stringValue()
                        : instruction.opcode().name();
                for (Mutation mutation : MUTATIONS) {
                    if (mutation.applies(instruction)) {
                        sites.add(new Site(file, PlantFault.name(method), place, line, mutation, what));
                    }
                }
                place++;
            }
        }
    }

    private static byte[] planted(ClassFile files, ClassModel model, String file, List<Site> sample) {
        return files.transformClass(model, (out, part) -> {
            if (!(part instanceof MethodModel method) || method.code().isEmpty()) {
                out.with(part);
                return;
            }
            List<Site> sites = sample.stream()
                    .filter(site -> site.file.equals(file) && site.method.equals(PlantFault.name(method)))
                    .toList();
            int[] place = {0};
            out.transformMethod(method, MethodTransform.transformingCode((code, element) -> {
                if (element instanceof Instruction instruction) {
                    int here = place[0]++;
                    guard(code, instruction, sites.stream().filter(site -> site.instruction == here).toList(), sample);
                } else {
                    code.with(element);
                }
            }));
        });
    }

    private static void guard(CodeBuilder code, Instruction instruction, List<Site> here, List<Site> sample) {
        Label end = code.newLabel();
        for (Site site : here) {
            Label off = code.newLabel();
            code.invokestatic(gateOf(sample.indexOf(site)), "isOn", TEST).ifeq(off);
            site.mutation.mutate(code, instruction);
            code.goto_(end).labelBinding(off);
        }
        code.with(instruction);
        if (!here.isEmpty()) {
            code.labelBinding(end);
        }
    }

    private static ClassDesc gateOf(int fault) {
        return ClassDesc.of("tlc2.planted.Fault" + fault);
    }

    private static byte[] gate(ClassFile files, int fault) {
        var asked = TEST.insertParameterTypes(0, ConstantDescs.CD_int);
        return files.build(gateOf(fault), type -> type.withMethodBody("isOn", TEST,
                ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
                code -> code.loadConstant(fault).invokestatic(ClassDesc.of(Switch.class.getName()), "isOn", asked).ireturn()));
    }
}
