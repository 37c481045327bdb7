package tlafuzz.rewrite;

import java.io.ByteArrayInputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassHierarchyResolver.ClassHierarchyInfo;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.Map;

/** Tells the class-file writer the superclasses that it needs in order to compute stack maps. */
public final class Hierarchy {
    private Hierarchy() {}

    /** A reader and writer of class files that knows the classes among these entries and the JDK's. */
    public static ClassFile classFileFor(Map<String, byte[]> entries) {
        // This comes first: on some JDK 25 builds, java.lang.constant fails to initialise from any other class.
        ClassHierarchyInfo unknown = ClassHierarchyInfo.ofClass(ConstantDescs.CD_Object);
        ClassHierarchyResolver resolver = ClassHierarchyResolver.ofResourceParsing(type -> {
                    byte[] bytes = entries.get(fileName(type));
                    return bytes == null ? null : new ByteArrayInputStream(bytes);
                })
                .orElse(ClassHierarchyResolver.ofClassLoading(ClassLoader.getSystemClassLoader()))
                // An optional library that is absent: code that uses it cannot run in any case.
                .orElse(type -> unknown)
                .cached();
        return ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(resolver));
    }

    private static String fileName(ClassDesc type) {
        String descriptor = type.descriptorString();
        return descriptor.substring(1, descriptor.length() - 1) + ".class";
    }
}
