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
