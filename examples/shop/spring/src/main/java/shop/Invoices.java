package shop;

import org.springframework.data.repository.CrudRepository;

interface Invoices extends CrudRepository<Invoice, Long> {}
