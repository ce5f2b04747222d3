//! The numbers by which the parts of an assignment refer to each other.

index_vec::define_index_type! {
    pub struct ClassId = u16;
}

index_vec::define_index_type! {
    /// A graded function, method or constructor.
    pub struct CallableId = u16;
}

index_vec::define_index_type! {
    /// A field that the assignment prescribes.
    pub struct FieldId = u16;
}

index_vec::define_index_type! {
    /// One way to call a callable: on one type of object, with one list of parameter types.
    pub struct OperationId = u16;
}

index_vec::define_index_type! {
    /// The type of an object in a script. A class template has one for each of its instances.
    pub struct ObjectType = u16;
}

index_vec::define_index_type! {
    /// An object of a script.
    pub struct Slot = u16;
}

index_vec::define_index_type! {
    pub struct EnumId = u16;
}

index_vec::define_index_type! {
    pub struct RecordId = u16;
}

index_vec::define_index_type! {
    pub struct TraitId = u32;
}
