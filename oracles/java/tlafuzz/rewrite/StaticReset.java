package tlafuzz.rewrite;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import tlafuzz.runtime.Statics;

/**
 * Hands one class's initialisation over to {@link Statics}: its initialiser becomes an ordinary
 * method, and each place where the JVM would initialise a class asks for that instead.
 */
final class StaticReset implements ClassTransform {
    private static final ClassDesc STATICS = ClassDesc.of(Statics.class.getName());
    private static final MethodTypeDesc ENSURE = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int);

    private final StaticOwners owners;
    private final ClassModel self;
    private final boolean isReset;
    private final boolean isInterface;
    private CodeModel initialiser;

    StaticReset(StaticOwners owners, ClassModel self) {
        this.owners = owners;
        this.self = self;
        isReset = owners.numberOf(self.thisClass()).isPresent();
        isInterface = self.flags().has(AccessFlag.INTERFACE);
    }

    @Override
    public void accept(ClassBuilder out, ClassElement element) {
        switch (element) {
            // An interface's fields must be final, and Java 8 is the last format that lets a method set them.
            case ClassFileVersion _ when isReset && isInterface -> out.withVersion(ClassFile.JAVA_8_VERSION, 0);
            case FieldModel field when isReset && !isInterface && StaticOwners.holdsState(field) ->
                out.transformField(field, (builder, part) -> {
                    builder.with(part);
                    builder.withFlags(field.flags().flagsMask() & ~ClassFile.ACC_FINAL);
                });
            case MethodModel method when isReset && method.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME) ->
                initialiser = method.code().orElseThrow();
            case MethodModel method ->
                out.transformMethod(method, MethodTransform.transformingCode(new Guards(isEntry(method))));
            default -> out.with(element);
        }
    }

    /** Adds the new initialiser. It is private, as TLC takes a module class's public static methods for operators. */
    @Override
    public void atEnd(ClassBuilder out) {
        if (!isReset) {
            return;
        }
        int flags = ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC;
        out.withMethodBody(Statics.INITIALISER, ConstantDescs.MTD_void, flags, code -> {
            self.fields().stream().filter(StaticOwners::holdsState).forEach(field -> clear(code, field));
            self.superclass().ifPresent(parent -> ensure(code, parent));
            if (initialiser == null) {
                code.return_();
            } else {
                code.transform(initialiser, new Guards(false));
            }
        });
    }

    /** Whether a method can be the first of its class to run. A nested class can call a private one. */
    private static boolean isEntry(MethodModel method) {
        return method.flags().has(AccessFlag.STATIC) || method.methodName().equalsString(ConstantDescs.INIT_NAME);
    }

    private void clear(CodeBuilder code, FieldModel field) {
        switch (TypeKind.from(field.fieldTypeSymbol()).asLoadable()) {
            case INT -> code.iconst_0();
            case LONG -> code.lconst_0();
            case FLOAT -> code.fconst_0();
            case DOUBLE -> code.dconst_0();
            default -> code.aconst_null();
        }
        code.putstatic(self.thisClass().asSymbol(), field.fieldName().stringValue(), field.fieldTypeSymbol());
    }

    private void ensure(CodeBuilder code, ClassEntry type) {
        owners.numberOf(type).ifPresent(number -> code.loadConstant(number).invokestatic(STATICS, "ensure", ENSURE));
    }

    private final class Guards implements CodeTransform {
        private final boolean atEntry;

        Guards(boolean atEntry) {
            this.atEntry = atEntry;
        }

        @Override
        public void atStart(CodeBuilder code) {
            if (atEntry) {
                ensure(code, self.thisClass());
            }
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            if (element instanceof FieldInstruction access
                    && (access.opcode() == Opcode.GETSTATIC || access.opcode() == Opcode.PUTSTATIC)) {
                // A class is initialised before its code runs, but an interface may not be before a default method.
                owners.declarer(access.owner(), access.name().stringValue())
                        .filter(declarer -> isInterface || !declarer.equals(self.thisClass()))
                        .ifPresent(declarer -> ensure(code, declarer));
            }
            code.with(element);
            // The class is initialised before the constructor's arguments are evaluated, as in the JVM.
            if (element instanceof NewObjectInstruction creation) {
                ensure(code, creation.className());
            }
        }
    }
}
